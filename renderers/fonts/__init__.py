"""Fonts as pen strokes: tracing and screening their glyphs once, and setting text in them."""
