"""From a skeleton and a style to a checked photo: paper, pen and camera."""
