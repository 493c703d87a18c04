# Table 1, row 5: + PixyMod + AttnPixamp
preset: paper
out: runs/pixymod-pixamp
network:
  variant: pixymod-pixamp
evaluation:
  n: 20000
