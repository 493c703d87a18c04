"""LineGenerator: the one way that a sample is made, by `preview`, by Ray's workers and by users."""

import operator
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import islice, starmap
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from synthgen.configs.base import absolute, settings_from_keywords
from synthgen.configs.errors import UserError
from synthgen.configs.generate import GenerateSettings
from synthgen.configs.layout import MessSettings
from synthgen.models.engines.open import Engine, open_engine, require_cuda, require_runtime
from synthgen.pipeline.inputs import Inputs
from synthgen.pipeline.lockstep import GROUP, Steps, in_lockstep
from synthgen.pipeline.sample import RenderInput, Sample, SkeletonSample, images_by_sample, network_inputs
from synthgen.renderers.arrays import Grey, Rgb
from synthgen.renderers.compositing.camera import Camera
from synthgen.renderers.compositing.fit import fit_style
from synthgen.renderers.compositing.paint import MAX_UNEVENNESS, ink_flow
from synthgen.renderers.compositing.style import Style
from synthgen.renderers.fonts.scripts import BICAMERAL, main_script
from synthgen.renderers.layouts.draft import Drafter
from synthgen.renderers.layouts.form_finder import Boxes, find_boxes, print_mask
from synthgen.renderers.layouts.scene import Scene
from synthgen.renderers.layouts.sheet_paper import blank_sheet
from synthgen.renderers.styles.synthetic import SyntheticStyles, decompress
from synthgen.renderers.styles.variation import Variation, ruled

# Raise this with any change that alters samples, so that no dataset is finished by a different generator.
GENERATOR_VERSION = 2

TRIES = 4  # styles tried with the chosen renderer, and then again with the compositor
STYLES_KEPT = 2048  # analysed, at about 40 kB each
BLOCK, STYLES_A_BLOCK = 64, 16  # where there are more styles, nearby samples share one and its analysis
GPU_GROUP = 512  # enough lines of each width to fill batches
ROWS_A_PAGE = 12  # about
LIGHT_ROWS = 5  # lines of a photo whose light a page takes


class RandomStream(IntEnum):
    """Each step has its own random numbers, so that a change to one does not alter the others."""

    HAND = 101
    STYLE = 102
    CAMERA = 103
    GRAIN = 104
    SHARED_STYLE = 105
    MESS = 106


class LineGenerator:
    """A sequence of `n` samples, made on demand and equal to those that `synthgen generate` writes.

    It takes that command's config keys, and its YAML file as `config`. It needs neither Ray nor PyTorch, and can be
    given to PyTorch's DataLoader. Every sample passes through `prepare`, `render` and `finish`.
    """

    def __init__(self, n: int | None = None, *, config: str | os.PathLike[str] | None = None, **keys: Any) -> None:
        file = None if config is None else absolute(Path(config))
        settings = settings_from_keywords(GenerateSettings, file, {"n": n, **keys})
        require_engine(settings)
        inputs = Inputs.open(settings)
        inputs.sampler.check_count(settings.n)
        # `auto` leaves the GPU to the trainer, whose forked workers could not use it anyway.
        self.__setstate__((inputs, "cuda" if settings.device == "cuda" else "cpu"))

    @classmethod
    def from_inputs(cls, inputs: Inputs, device: Literal["cpu", "cuda"] = "cpu") -> Self:
        generator = cls.__new__(cls)
        generator.__setstate__((inputs, device))
        return generator

    def __getstate__(self) -> tuple[Inputs, Literal["cpu", "cuda"]]:
        """Without the engine and the analysed styles, which each process makes for itself."""
        return self.inputs, self.device

    def __setstate__(self, state: tuple[Inputs, Literal["cpu", "cuda"]]) -> None:
        self.inputs, self.device = state
        self.settings = self.inputs.settings
        self._style, self._form = lru_cache(STYLES_KEPT)(self._analyse), lru_cache(STYLES_KEPT)(self._find_form)
        self._mess_rates = {kind: rate for kind, rate in self.settings.mess.rates(self.settings.layout).items() if rate}

    def __len__(self) -> int:
        return self.settings.n

    def __getitem__(self, index: int) -> Sample:
        return self.__getitems__([index])[0]

    def __getitems__(self, indices: Sequence[int]) -> list[Sample]:
        """How PyTorch's DataLoader fetches a batch."""
        indices = [operator.index(index) for index in indices]
        for index in indices:
            if not -len(self) <= index < len(self):
                raise IndexError(f"There is no sample {index} among n={len(self)}.")
        return list(self.generate(index % len(self) for index in indices))

    def __iter__(self) -> Iterator[Sample]:
        return self.generate(range(len(self)))

    def write(self, text: str, index: int = 0) -> Sample:
        """`text` in the hand and style of sample `index`, which may be beyond `n`."""
        if not isinstance(text, str):
            raise TypeError(f"The text must be a str, not {type(text).__name__}.")
        if (index := operator.index(index)) < 0:
            raise IndexError(f"The index must be 0 or more, not {index}.")
        prepared = self.prepare(index, text)
        return self.finish(prepared, self.render([prepared])[0])

    def generate(self, indices: Iterable[int]) -> Iterator[Sample]:
        """Makes these samples in groups. A sample's bytes do not depend on its group."""
        indices, size = iter(indices), GPU_GROUP if self.device == "cuda" else GROUP
        size = max(1, size // ROWS_A_PAGE) if self.settings.layout == "page" else size
        while group := self.prepare_all(islice(indices, size)):
            yield from self.finish_all(group, self.render(group))

    def prepare(self, index: int, text: str | None = None) -> RenderInput:
        """Writes the sample's label, or `text`, as a skeleton, and chooses its first style."""
        return next(in_lockstep([self._preparing(index, text)]))

    def prepare_all(self, indices: Iterable[int]) -> list[RenderInput]:
        return list(in_lockstep(map(self._preparing, indices)))

    def _preparing(self, index: int, text: str | None = None) -> Steps[RenderInput]:
        with _naming_sample(index):
            rates, mess = self._mess_rates, {}
            if rates:
                chances = dict(
                    zip(MessSettings.model_fields, self._rng(RandomStream.MESS, index).random(16), strict=False)
                )
                mess = {kind: True for kind, rate in rates.items() if chances[kind] < rate}
                if "black_and_white" in mess or "dark_ground" in mess:
                    mess.pop("highlighter", None)  # It would not show.
            rng = self._rng(RandomStream.HAND, index)
            yield
            drafter = Drafter(self.inputs.sampler.mixer, self.settings, self.inputs.height, index, rng, mess)
            draft = yield from drafter.draft(text, lambda: self._form(self._style_index(index, 0)[0]))
            draft.draws.update({"mess": drafter.mess} if rates else {})
            yield
            return self.choose_style(SkeletonSample(**vars(draft), index=index), attempt=0)

    def render(self, batch: Sequence[RenderInput]) -> Sequence[Rgb | None]:
        """The network's output, or None for each if the settings ask for no network."""
        if self.engine is None:
            return [None] * len(batch)
        return images_by_sample(batch, self.engine.render(*network_inputs(batch)))

    def finish(self, item: RenderInput, rendered: Rgb | None) -> Sample:
        """Adds paper and camera effects and encodes the image. Tries other styles until it passes the check."""
        return self.finish_all([item], [rendered])[0]

    def finish_all(self, items: Sequence[RenderInput], rendered: Sequence[Rgb | None]) -> list[Sample]:
        return list(in_lockstep(starmap(self._finishing, zip(items, rendered, strict=True))))

    def _finishing(self, item: RenderInput, rendered: Rgb | None) -> Steps[Sample]:
        line, height, rejections = item.line, self.inputs.height, []
        has_case = main_script(line.label) in BICAMERAL
        with _naming_sample(line.index):
            for attempt in range(2 * TRIES):
                if attempt:
                    item = self.choose_style(line, attempt)
                    rendered = self.render([item])[0] if attempt < TRIES else None
                rng = self._rng(RandomStream.CAMERA, line.index, attempt)
                camera = Camera.sample(
                    rng, self.settings.camera, height, line.hanzi_size, bool(item.variation), has_case
                )
                yield
                paper, ruling = self._paper(item)
                yield
                # Letters with case teach less in uneven ink.
                unevenness = rng.uniform(0, MAX_UNEVENNESS) if self.settings.vary_styles and not has_case else 0.0
                flow = ink_flow(len(paper), paper.shape[1], height, unevenness, rng) if unevenness else None
                scene = Scene.of(line, paper, ruling, item.absorbed, item.pen_width, rendered, flow)
                yield
                scene = scene.exposed(camera, self.settings.language, rng)
                yield
                if (fault := scene.fault()) is None:
                    style_source, is_negative = self.inputs.styles.name(item.style_index), item.is_negative
                    style: dict[str, Any] = {"start": item.style_start, "unevenness": unevenness}
                    style |= vars(item.variation) if item.variation else {}
                    break
                rejections.append(fault)
            else:
                camera = Camera.without_effects(height, camera.jpeg_quality)
                scene, style_source, style, is_negative = Scene.plain(line), "plain paper", {"start": 0}, False
            yield
            image, boxes, lines = scene.photograph(is_negative, self.inputs.stored_height / height, rng)
        return Sample(
            index=line.index,
            label=line.label,
            jpeg=camera.encode(image),
            width=image.shape[1],
            height=image.shape[0],
            writer=line.writer,
            ink_source=line.ink_source,
            style_source=style_source,
            boxes=boxes,
            draws=scene.draft.draws | {"style": style, "camera": vars(camera)},
            rejections=tuple(rejections),
            painted=rendered is None,
            lines=lines,
        )

    def choose_style(self, line: SkeletonSample, attempt: int) -> RenderInput:
        """Each sample has its own sequence of styles, one for each attempt."""
        style_index, rng = self._style_index(line.index, attempt)
        style, width = self._style(style_index), max(strip.shape[1] for strip in line.strips)
        start = int(rng.integers(max(0, style.paper.width - width), endpoint=True))
        variation = self._variation(line, style, rng)
        pen, model = style.pen_for(line.skeleton, rng, variation.pressure if variation else 1), self.inputs.model
        swatch = pen.swatch(style.paper.light, model.style_width(width) if model else 1, rng)
        styles = self.inputs.styles
        blank = styles.paper(style_index) if isinstance(styles, SyntheticStyles) else None
        return RenderInput(
            line, swatch, pen.absorbed, pen.width, style.paper, style_index, start, style.is_negative, variation, blank
        )

    def _variation(self, line: SkeletonSample, style: Style, rng: np.random.Generator) -> Variation | None:
        if not (self.settings.styles and self.settings.vary_styles):
            return None
        # Boards are not ruled. Lined paper gives running script a rule to stand on.
        keeps_own = style.is_negative or (line.baseline and style.paper.horizontal)
        return Variation.sample(rng, self.settings.restore_paper and not (keeps_own or line.printed or line.sheet))

    def _analyse(self, index: int) -> Style:
        line, form = self.inputs.styles.image(index), self._form(index)
        return Style.of(line, self.inputs.styles.is_negative(index), print_mask(line, form) if form else None)

    def _find_form(self, index: int) -> Boxes | None:
        has_own_fields = self.settings.styles and self.settings.layout == "field"
        return find_boxes(self.inputs.styles.image(index)) if has_own_fields else None

    def _style_index(self, index: int, attempt: int) -> tuple[int, np.random.Generator]:
        rng, count = self._rng(RandomStream.STYLE, index, attempt), len(self.inputs.styles)
        style_index = int(rng.integers(count))
        if count > STYLES_KEPT and not attempt:
            first = index // BLOCK * BLOCK + index % STYLES_A_BLOCK
            style_index = int(self._rng(RandomStream.SHARED_STYLE, first).integers(count))
        return style_index, rng

    @cached_property
    def engine(self) -> Engine | None:
        """Opened on first use. It renders retries too."""
        model = self.inputs.model
        return open_engine(model, self.settings.engine, self.device) if model else None

    def _paper(self, item: RenderInput) -> tuple[Rgb, Grey | None]:
        """The blank paper, and where ruling lies that was drawn to fit the writing."""
        line, styles, start = item.line, self.inputs.styles, item.style_start
        height, width = line.skeleton.shape
        if line.sheet:
            papers = [self._style(index).paper for index in styles.of_same_photo(item.style_index, LIGHT_ROWS)]
            return blank_sheet(line.sheet, papers, height, self._rng(RandomStream.GRAIN, line.index))
        if not self.settings.restore_paper:
            return item.paper.smooth(width, start), None
        rng = self._rng(RandomStream.GRAIN, line.index)
        if line.baseline and (lined := item.paper.ruled_along(line.baseline, width, start, rng)):
            return lined
        if item.variation and item.variation.ruling:
            return ruled(item.paper.synthesise(width, start, rng, False), item.variation.ruling, rng), None
        if item.blank and not line.printed:
            return fit_style(decompress(item.blank), height, width, start), None
        return item.paper.synthesise(width, start, rng, not line.printed), None

    def _rng(self, stream: RandomStream, index: int, attempt: int = 0) -> np.random.Generator:
        return np.random.default_rng([stream, attempt, index, self.settings.seed])


def require_engine(settings: GenerateSettings) -> None:
    """Checked before the inputs are indexed, which can take minutes. A cluster's GPUs are checked once it is joined."""
    require_runtime(settings.engine)
    if settings.device == "cuda" and settings.renderer == "paint":
        raise UserError("--device cuda has no use with `renderer: paint`, which runs no network.")
    if settings.device == "cuda" and not settings.address:
        require_cuda()


@contextmanager
def _naming_sample(index: int) -> Iterator[None]:
    """Notes on an unexpected error which sample raised it."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        error.add_note(f"(in sample {index})")
        raise
