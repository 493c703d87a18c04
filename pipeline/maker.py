"""The steps that make sample i, whichever process takes them."""

from enum import IntEnum
from functools import cached_property, lru_cache

import numpy as np

from synthgen.models.engines.open import Engine, open_engine
from synthgen.pipeline.recipe import Recipe
from synthgen.pipeline.sample import Draft, Sample, Sketch
from synthgen.renderers.arrays import Rgb
from synthgen.renderers.compositing.camera import Camera
from synthgen.renderers.compositing.check import find_fault
from synthgen.renderers.compositing.fit import fit_style
from synthgen.renderers.compositing.paint import move_ink, paint_on, paint_plainly
from synthgen.renderers.compositing.style import Style
from synthgen.renderers.hand.sketching import write_line
from synthgen.renderers.styles.synthetic import SyntheticStyles

TRIES = 4  # styles tried with the chosen renderer, and then again with the compositor
STYLES_KEPT = 2048  # analysed, at about 40 kB each
BLOCK, STYLES_A_BLOCK = 64, 16  # where there are more styles, nearby samples share one and its analysis


class Stream(IntEnum):
    """Each step has its own random numbers, so that a change to one leaves the others' draws alone."""

    HAND = 101
    STYLE = 102
    CAMERA = 103
    GRAIN = 104
    SHARED_STYLE = 105


class SampleMaker:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.settings = recipe.settings
        self._style = lru_cache(STYLES_KEPT)(lambda index: Style.of(recipe.styles.image(index)))

    def sketch(self, index: int) -> Sketch:
        script = self.recipe.content.sample(index)
        line = write_line(script, self.recipe.height, self._rng(Stream.HAND, index), self.settings.hand)
        return Sketch(
            index, script.label, script.writer, script.source, line.skeleton, line.boxes, line.hanzi_size, line.draws
        )

    def draft(self, sketch: Sketch, attempt: int = 0) -> Draft:
        """Pairs the sketch with a style from its own sequence."""
        rng = self._rng(Stream.STYLE, sketch.index, attempt)
        style_index = int(rng.integers(len(self.recipe.styles)))
        if len(self.recipe.styles) > STYLES_KEPT and not attempt:
            first = sketch.index // BLOCK * BLOCK + sketch.index % STYLES_A_BLOCK
            style_index = int(self._rng(Stream.SHARED_STYLE, first).integers(len(self.recipe.styles)))
        style, width = self._style(style_index), sketch.skeleton.shape[1]
        start = int(rng.integers(max(0, style.paper.width - width), endpoint=True))
        pen = style.pen_for(sketch.skeleton, rng)
        return Draft(sketch, pen.swatch(style.paper.light, width, rng), pen, style.paper, style_index, start)

    def finish(self, draft: Draft, rendered: Rgb | None) -> Sample:
        """Photographs the network's rendering, or paints the draft if there is none. Retries until the check passes."""
        sketch, rejections = draft.sketch, []
        for attempt in range(2 * TRIES):
            if attempt:
                draft = self.draft(sketch, attempt)
                rendered = self._render(draft) if attempt < TRIES else None
            rng = self._rng(Stream.CAMERA, sketch.index, attempt)
            camera = Camera.sample(rng, self.settings.camera, self.recipe.height, sketch.hanzi_size)
            image = camera.apply(self._on_paper(draft, rendered), rng)
            fault = find_fault(image, sketch.skeleton, sketch.boxes)
            if fault is None:
                style_source, start = self.recipe.styles.name(draft.style_index), draft.style_start
                break
            rejections.append(fault)
        else:
            camera = Camera(blur=0, rows=self.recipe.height, sharpen=0, noise=0, jpeg_quality=camera.jpeg_quality)
            image, style_source, start = paint_plainly(sketch.skeleton), "plain paper", 0
        return Sample(
            index=sketch.index,
            label=sketch.label,
            jpeg=camera.encode(image),
            width=image.shape[1],
            height=image.shape[0],
            writer=sketch.writer,
            ink_source=sketch.ink_source,
            style_source=style_source,
            boxes=None if sketch.boxes is None else sketch.boxes.astype(int).tolist(),
            draws=sketch.draws | {"style": {"start": start}, "camera": vars(camera)},
            rejections=tuple(rejections),
            painted=rendered is None,
        )

    def make(self, index: int) -> Sample:
        draft = self.draft(self.sketch(index))
        return self.finish(draft, self._render(draft))

    def _on_paper(self, draft: Draft, rendered: Rgb | None) -> Rgb:
        skeleton, styles, start = draft.sketch.skeleton, self.recipe.styles, draft.style_start
        height, width = skeleton.shape
        if not self.settings.restore_paper:
            paper = draft.paper.smooth(width, start)
        elif isinstance(styles, SyntheticStyles):  # their paper is known, and holds no writing
            paper = fit_style(styles.paper(draft.style_index), height, width, start)
        else:
            paper = draft.paper.synthesise(width, start, self._rng(Stream.GRAIN, draft.sketch.index))
        if rendered is None:
            return paint_on(paper, skeleton, draft.pen.absorbed, draft.pen.width)
        return move_ink(rendered, skeleton, paper)

    def _render(self, draft: Draft) -> Rgb | None:
        return self._engine.render([draft.sketch.skeleton], [draft.style])[0] if self._engine else None

    @cached_property
    def _engine(self) -> Engine | None:
        return open_engine(self.recipe.model) if self.recipe.model else None

    def _rng(self, stream: Stream, index: int, attempt: int = 0) -> np.random.Generator:
        return np.random.default_rng([stream, attempt, index, self.settings.seed])
