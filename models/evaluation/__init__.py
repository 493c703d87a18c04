"""The paper's metrics, and whether a render shows its label and nothing else."""
