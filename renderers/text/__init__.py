"""The labels of glyph ink: the user's text, made-up text, and lines that balance rare characters."""
