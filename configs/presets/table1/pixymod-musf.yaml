# Table 1, row 4: + PixyMod + AttnMuSF
preset: paper
out: runs/pixymod-musf
network:
  variant: pixymod-musf
evaluation:
  n: 20000
