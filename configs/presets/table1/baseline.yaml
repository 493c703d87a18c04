# Table 1, row 2: Baseline (StyleGANv2-based)
preset: paper
out: runs/baseline
network:
  variant: baseline
evaluation:
  n: 20000
