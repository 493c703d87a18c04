"""Training: examples from unlabelled lines, the losses of Eq. 11, and a run folder that survives a kill."""
