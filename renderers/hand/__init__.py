"""The writer model: from glyph strokes or a line of ink to a one-pixel skeleton."""
