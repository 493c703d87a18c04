"""The first samples of a dataset on one sheet, without Ray."""

from synthgen.pipeline.generator import LineGenerator
from synthgen.pipeline.sample import Sample
from synthgen.renderers.arrays import Rgb
from synthgen.renderers.compositing.fit import fit_style
from synthgen.renderers.sheet import contact_sheet


def preview_sheet(generator: LineGenerator, steps: bool) -> tuple[Rgb, list[str]]:
    """The sheet and its labels, top to bottom. With `steps`, a row shows style, skeleton and sample."""
    samples = list(generator)
    rows = [_steps(generator, sample) if steps else [sample.image] for sample in samples]
    return contact_sheet(rows), [sample.label for sample in samples]


def _steps(generator: LineGenerator, sample: Sample) -> list[Rgb]:
    item = generator.choose_style(generator.prepare(sample.index).line, attempt=len(sample.rejections))
    style = fit_style(generator.inputs.styles.image(item.style_index), sample.height, sample.width, item.style_start)
    return [style, item.line.skeleton, sample.image]
