"""Fidelity measures: strokes kept, ghost text, grain and residue. Render, style and skeleton are equal in size."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np

from synthgen.models.engines.base import Engine
from synthgen.models.evaluation.report import Figure
from synthgen.models.renderer import render_on_paper
from synthgen.renderers.arrays import Floats, Grey, Rgb, Skeleton
from synthgen.renderers.compositing.check import count_in, windows
from synthgen.renderers.compositing.fit import fit_style
from synthgen.renderers.compositing.marks import box, darkest_channel, darkness
from synthgen.renderers.styles.photo import ink_mask

FAINTEST_STROKE = 12  # grey levels
VISIBLE_CONTRAST = 0.35  # of the line's median contrast
WHOLE_LINE_SHARE = 0.98  # of the strokes
GHOST_CONTRAST = 0.3
MIN_PAPER_PIXELS = 200  # pixels
NO_GRAIN = 0.1  # grey levels, added to both sides so that two smooth papers match
FAINT_LEVELS = (4, 30)  # of the marks that are added to a style
RESIDUE_HEIGHTS = 8  # on a narrower line, grain correlates with them by chance


def strokes_kept(render: Rgb, skeleton: Skeleton) -> float:
    """The share of the skeleton that has visible ink on it or beside it."""
    contrast = cv2.dilate(darkness(darkest_channel(render)), box(3))[skeleton > 0]
    return float(np.mean(contrast >= max(FAINTEST_STROKE, VISIBLE_CONTRAST * float(np.median(contrast)))))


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
    grey = image.mean(2, dtype=np.float32)
    return grey - cv2.GaussianBlur(grey, (0, 0), len(image) / 32)


def grain_kept(render: Rgb, style: Rgb, skeleton: Skeleton) -> float | None:
    """The strength of their fine detail on bare paper, the weaker over the stronger. None if too little paper shows.

    Strengths are compared, not pixels: a render that copied the pixels would copy faint writing too.
    """
    paper = clear_of(writing_of(style)) & clear_of(skeleton)
    if paper.sum() < MIN_PAPER_PIXELS:
        return None
    strengths = [float(np.abs(fine_detail(image)[paper]).mean()) + NO_GRAIN for image in (render, style)]
    return min(strengths) / max(strengths)


def add_faint_writing(style: Rgb, rng: np.random.Generator) -> tuple[Rgb, Grey]:
    """The style with a row of digits a little darker or lighter than its paper, and their mask."""
    height, width = style.shape[:2]
    marks, size = np.zeros((height, width), np.uint8), rng.uniform(0.4, 0.8) * height
    digits = "".join(map(str, rng.integers(10, size=int(2 * width / size) + 1)))
    baseline = round(rng.uniform(size, height))
    cv2.putText(marks, digits, (0, baseline), cv2.FONT_HERSHEY_SIMPLEX, size / 24, 255, 1, cv2.LINE_AA)
    level = rng.uniform(*FAINT_LEVELS) * rng.choice((-1, 1))
    return np.rint(style + level / 255 * marks[..., None]).clip(0, 255).astype(np.uint8), marks


def residue(render: Rgb, marks: Grey, skeleton: Skeleton) -> float:
    """The correlation of fine detail between the render, clear of its strokes, and the marks or a mirror image."""
    paper = clear_of(skeleton)
    ours, theirs = fine_detail(render)[paper], fine_detail(marks[..., None])
    mirrored = np.stack([np.flip(theirs, axes)[paper] for axes in ((), 0, 1, (0, 1))])
    return float(np.max(np.abs(mirrored @ ours) / (np.linalg.norm(mirrored, axis=1) * np.linalg.norm(ours) + 1e-6)))


def half_blank(skeleton: Skeleton) -> Skeleton:
    """A full line would cover most of the style's writing, and with it any ghost."""
    return skeleton * (np.arange(skeleton.shape[1]) < skeleton.shape[1] // 2)


class FidelityScores:
    """Scores the network's own output and `Renderer`'s on rebuilt paper, both before the stroke check."""

    def __init__(self, seed: int) -> None:
        self.scores: dict[str, list[float]] = defaultdict(list)
        self.rng = np.random.default_rng(seed)

    def add(self, engine: Engine, skeletons: Sequence[Skeleton], styles: Sequence[Rgb], renders: Sequence[Rgb]) -> None:
        halves = list(map(half_blank, skeletons))
        height, width = engine.height, RESIDUE_HEIGHTS * engine.height
        padded = [np.pad(half[:, : width // 2], ((0, 0), (0, width)))[:, :width] for half in halves]
        marked, marks = zip(*(add_faint_writing(fit_style(x, height, width), self.rng) for x in styles), strict=True)
        for prefix, render in (("", engine.render), ("restored_", partial(render_on_paper, engine))):
            for full, skeleton in zip(render(skeletons, styles) if prefix else renders, skeletons, strict=True):
                self.scores[prefix + "whole_lines"].append(strokes_kept(full, skeleton) >= WHOLE_LINE_SHARE)
            for bare, style, half in zip(render(halves, styles), styles, halves, strict=True):
                self.scores[prefix + "ghost_lines"].append(ghost(bare, style, half) > GHOST_CONTRAST)
                if (grain := grain_kept(bare, style, half)) is not None:
                    self.scores[prefix + "grain"].append(grain)
            self.scores[prefix + "residue"] += map(residue, render(padded, marked), marks, padded)

    def figures(self) -> dict[str, Figure]:
        return {name: Figure(value=summary(name, scores), samples=len(scores)) for name, scores in self.scores.items()}


def summary(name: str, scores: list[float]) -> float:
    if "residue" in name:  # a leak on a few lines must show, but not the odd line whose ruling meets the digits' feet
        return float(np.quantile(scores, 0.95))
    return float(np.median(scores) if "grain" in name else np.mean(scores))
