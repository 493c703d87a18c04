"""Typed settings, presets and cluster job files."""
