"""APRNet and the other rows of the paper's Table 1 (Shi et al., arXiv:2203.07705). Tensors are (B, C, H, W)."""
