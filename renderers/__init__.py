"""Ink to skeleton and photo to style line. Knows neither PyTorch nor Ray."""
