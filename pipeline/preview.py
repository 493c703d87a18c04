"""The first samples of a dataset on one sheet, without Ray."""

import cv2
import numpy as np

from synthgen.pipeline.maker import SampleMaker
from synthgen.pipeline.recipe import Recipe
from synthgen.renderers.arrays import Rgb
from synthgen.renderers.compositing.fit import fit_style
from synthgen.renderers.sheet import contact_sheet


def preview_sheet(recipe: Recipe, count: int, steps: bool) -> tuple[Rgb, list[str]]:
    """The sheet and its labels, top to bottom. With `steps`, a row shows style, skeleton and sample."""
    maker = SampleMaker(recipe)
    rows, labels = [], []
    for index in range(count):
        sample = maker.make(index)
        row = [np.asarray(cv2.imdecode(np.frombuffer(sample.jpeg, np.uint8), cv2.IMREAD_COLOR_RGB))]
        if steps:
            draft = maker.draft(maker.sketch(index), attempt=len(sample.rejections))
            skeleton = draft.sketch.skeleton
            style = fit_style(recipe.styles.image(draft.style_index), len(skeleton), sample.width, draft.style_start)
            row = [style, skeleton, *row]
        rows.append(row)
        labels.append(sample.label)
    return contact_sheet(rows), labels
