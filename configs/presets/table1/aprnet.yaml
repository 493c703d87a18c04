# Table 1, row 6: + PixyMod + AttnMuSF + AttnPixamp (APRNet)
preset: paper
out: runs/aprnet
network:
  variant: aprnet
evaluation:
  n: 20000
