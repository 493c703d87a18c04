# Table 1, row 3: + PixyMod
preset: paper
out: runs/pixymod
network:
  variant: pixymod
evaluation:
  n: 20000
