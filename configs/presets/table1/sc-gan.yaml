# Table 1, row 1: SC-GAN (StyleGANv1-based)
preset: paper
out: runs/sc-gan
network:
  variant: sc-gan
evaluation:
  n: 20000
