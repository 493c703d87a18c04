"""Does a render show its skeleton, hide its style's writing and keep its style's paper? All three are equal in size."""

from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np

from synthgen.models.engines.base import Engine
from synthgen.models.evaluation.report import Figure
from synthgen.renderers.arrays import Floats, Grey, Rgb, Skeleton
from synthgen.renderers.look.check import count_in, windows
from synthgen.renderers.look.marks import box, darkest_channel, darkness
from synthgen.renderers.look.paper import restore_paper
from synthgen.renderers.styles.photo import ink_mask

FAINTEST_STROKE = 12  # grey levels
SHOWS = 0.35  # of the line's median contrast
WHOLE = 0.98  # of the strokes
GHOST = 0.3
LEAST_PAPER = 200  # pixels


def strokes_kept(render: Rgb, skeleton: Skeleton) -> float:
    """The share of the skeleton that has visible ink on it or beside it."""
    contrast = cv2.dilate(darkness(darkest_channel(render)), box(3))[skeleton > 0]
    return float(np.mean(contrast >= max(FAINTEST_STROKE, SHOWS * float(np.median(contrast)))))


def writing_of(style: Rgb) -> Grey:
    ink = ink_mask(style)
    return ink & ~cv2.morphologyEx(cv2.dilate(ink, box(3, 1)), cv2.MORPH_OPEN, box(1, len(style)))  # less its ruling


def clear_of(marks: Grey) -> Grey:
    return cv2.dilate(marks, box(len(marks) // 5)) == 0


def ghost(render: Rgb, style: Rgb, skeleton: Skeleton) -> float:
    """How much contrast the style's writing still has, away from the new strokes, in the worst square: 0 to about 1."""
    exposed = (writing_of(style) > 0) & clear_of(skeleton)
    squares = windows(*skeleton.shape)
    squares = squares[count_in(exposed.astype(np.uint8) * 255, squares) >= len(skeleton) ** 2 / 50]
    now, before = ((darkness(darkest_channel(image)) * exposed).sum(0) for image in (render, style))
    return max((now[left:right].sum() / max(before[left:right].sum(), 1) for left, _, right, _ in squares), default=0.0)


def fine_detail(image: Rgb) -> Floats:
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32)
    return grey - cv2.GaussianBlur(grey, (0, 0), len(image) / 32)


def grain_kept(render: Rgb, style: Rgb, skeleton: Skeleton) -> float | None:
    """The correlation of their fine detail on bare paper. None where the style shows too little of it."""
    paper = clear_of(writing_of(style)) & clear_of(skeleton)
    ours, theirs = fine_detail(render)[paper], fine_detail(style)[paper]
    if len(theirs) < LEAST_PAPER or theirs.std() < 1e-3:
        return None
    return float(np.corrcoef(ours, theirs)[0, 1]) if ours.std() >= 1e-3 else 0.0


def half_blank(skeleton: Skeleton) -> Skeleton:
    """A full line would cover most of the style's writing, and with it any ghost."""
    return skeleton * (np.arange(skeleton.shape[1]) < skeleton.shape[1] // 2)


class FidelityTally:
    """Of the network's own output, and of that output on the style's restored paper. Neither has met the check."""

    def __init__(self) -> None:
        self.scores: dict[str, list[float]] = defaultdict(list)

    def add(self, engine: Engine, skeletons: Sequence[Skeleton], styles: Sequence[Rgb], renders: Sequence[Rgb]) -> None:
        halves = list(map(half_blank, skeletons))
        for skeleton, half, style, full_render, half_render in zip(
            skeletons, halves, styles, renders, engine.render(halves, styles), strict=True
        ):
            restored = restore_paper(full_render, skeleton, style), restore_paper(half_render, half, style)
            for prefix, (full, bare) in {"": (full_render, half_render), "restored_": restored}.items():
                self.scores[prefix + "whole_lines"].append(strokes_kept(full, skeleton) >= WHOLE)
                self.scores[prefix + "ghost_lines"].append(ghost(bare, style, half) > GHOST)
                if (grain := grain_kept(bare, style, half)) is not None:
                    self.scores[prefix + "grain"].append(grain)

    def figures(self) -> dict[str, Figure]:
        return {
            name: Figure(value=float(np.median(scores) if "grain" in name else np.mean(scores)), samples=len(scores))
            for name, scores in self.scores.items()
        }
