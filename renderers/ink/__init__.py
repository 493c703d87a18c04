"""Pen trajectories and their labels."""
