"""Pen trajectories and their labels. `sampler` is the entry point, and `source` the interface of a kind of ink."""
