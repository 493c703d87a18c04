"""Font files for tests, made by thickening built-in strokes."""

import io

import cv2
import numpy as np
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

from synthgen.renderers.ink.typefaces import typeface

EM, PIXELS = 1000, 160
MADE = 3_800_000_000  # a fixed date, so that a font's bytes never change


def picture(character, thickness=9):
    glyph = typeface("kai").glyph(character) or typeface("print-06").glyph(character)
    ink = np.zeros((2 * PIXELS, 2 * PIXELS), np.uint8)
    strokes = [np.int32(stroke * 0.85 * PIXELS + [20, PIXELS // 2]).repeat(2, 0) for stroke in glyph.split()]
    return cv2.polylines(ink, strokes, False, 1, thickness)


def hollow(character):
    return picture(character, 22) - picture(character, 14)


def box():
    return cv2.rectangle(np.zeros((2 * PIXELS, 2 * PIXELS), np.uint8), (20, 90), (110, 200), 1, 8)


def blank():
    return np.zeros((2 * PIXELS, 2 * PIXELS), np.uint8)


def font(pictures, flavor=None):
    """A TTF, or with `flavor` a WOFF or WOFF2, that shows each character as its picture."""
    glyphs, metrics = {}, {}
    for name, ink in {".notdef": box(), **{f"u{ord(c):X}": ink for c, ink in pictures.items()}}.items():
        pen = TTGlyphPen(None)
        for contour in cv2.findContours(ink, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)[0]:
            first, *rest = map(tuple, np.rint((contour[:, 0] - [0, 194]) * [1, -1] * EM / PIXELS).tolist())
            pen.moveTo(first)
            for point in rest:
                pen.lineTo(point)
            pen.closePath()
        left, _, width, _ = cv2.boundingRect(ink)
        glyphs[name], metrics[name] = pen.glyph(), ((left + width) * EM // PIXELS, left * EM // PIXELS)
    builder = FontBuilder(EM)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({ord(character): f"u{ord(character):X}" for character in pictures})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(metrics)
    builder.setupHorizontalHeader()
    builder.setupPost()
    builder.updateHead(created=MADE, modified=MADE)
    builder.font.flavor = flavor
    builder.save(stream := io.BytesIO())
    return stream.getvalue()
