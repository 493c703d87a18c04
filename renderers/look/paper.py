"""A style's paper without its writing, and new ink laid on it."""

from dataclasses import dataclass

import cv2
import numpy as np

from synthgen.renderers.arrays import Grey, Rgb, Skeleton
from synthgen.renderers.look.marks import box, darkest_channel, darkness, level_at, ruling

COARSE = 4  # light changes slowly, so it is worked out at a quarter of the size


@dataclass(frozen=True)
class Erased:
    paper: Rgb
    writing: Grey  # the darkness of what was taken away


def as_rgb(grey: Grey) -> Rgb:
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)


def blank_paper(style: Rgb, marked: Grey) -> Rgb:
    """The colour of the unmarked paper nearby, everywhere."""
    height, width = marked.shape
    size = (max(1, width // COARSE), max(1, height // COARSE))
    # Sampled, not averaged: a sample is either marked or clean.
    small = cv2.resize(style, size, interpolation=cv2.INTER_NEAREST_EXACT)
    clean = as_rgb((cv2.resize(marked, size, interpolation=cv2.INTER_NEAREST_EXACT) == 0).astype(np.float32))
    # Where no paper shows, the brightest colour around stands in.
    brightest = cv2.morphologyEx(small, cv2.MORPH_CLOSE, box(size[1] // 2))
    window = (size[1] // 3 | 1,) * 2
    total = cv2.blur(small * clean, window) + brightest * np.float32(0.03)
    blank = cv2.convertScaleAbs(total / (cv2.blur(clean, window) + np.float32(0.03)))
    return cv2.resize(blank, (width, height), interpolation=cv2.INTER_LINEAR)


def erase_writing(style: Rgb) -> Erased:
    """Keeps grain, ruling and shadows. Under the writing, ruling is continued and grain is borrowed from nearby."""
    height = len(style)
    dark = darkness(darkest_channel(style))
    ink_level = level_at(dark, 0.98)
    ruled = ruling(dark, ink_level)
    writing = cv2.subtract(dark, ruled)
    # Low enough to take pale writing beside dark writing as well.
    threshold = min(max(0.14 * ink_level, 7), 20)
    # Grown over the rim that blur, sharpening and JPEG leave around a stroke.
    covered = cv2.dilate(cv2.compare(writing, threshold, cv2.CMP_GT), box(height // 14))
    rules = cv2.subtract(ruled, level_at(ruled, 0.5))  # less the floor that grain gives
    marked = covered | cv2.compare(rules, 8, cv2.CMP_GT)
    blank = blank_paper(style, marked)

    grain = cv2.addWeighted(style, 1, blank, -1, 128)
    cv2.copyTo(np.full_like(grain, 128), marked, grain)
    fill = cv2.addWeighted(blank, 1, cv2.flip(grain, -1), 1, -128)
    fill = cv2.subtract(fill, as_rgb(rules_under(rules, covered)))
    return Erased(cv2.copyTo(fill, covered, style.copy()), writing)


def rules_under(rules: Grey, covered: Grey) -> Grey:
    """Ruling as it is beside the writing: beneath a stroke its own estimate takes on the stroke's shape."""
    height = len(rules)
    clear = cv2.bitwise_not(covered)
    seen = cv2.bitwise_and(rules, clear)
    across = cv2.divide(cv2.blur(seen, (height, 1)), cv2.blur(clear, (height, 1)), scale=255)
    return np.maximum(cv2.min(across, cv2.dilate(rules, box(1, 5))), cv2.dilate(rules, box(1, 3)).min(0))


def lay_ink(paper: Rgb, absorbed: Rgb) -> Rgb:
    """Ink takes a share of the light, so grain and shadow show through it."""
    return cv2.subtract(paper, cv2.multiply(paper, absorbed, scale=1 / 255))


def restore_paper(rendered: Rgb, skeleton: Skeleton, style: Rgb) -> Rgb:
    """Moves the network's strokes from its smooth background onto the style's own paper."""
    height = len(style)
    background = cv2.morphologyEx(rendered, cv2.MORPH_CLOSE, box(height // 3))
    absorbed = cv2.divide(cv2.subtract(background, rendered), background, scale=255)
    near_strokes = cv2.blur(cv2.dilate(cv2.compare(skeleton, 0, cv2.CMP_GT), box(height // 8)), (3, 3))
    return lay_ink(erase_writing(style).paper, cv2.multiply(absorbed, as_rgb(near_strokes), scale=1 / 255))
