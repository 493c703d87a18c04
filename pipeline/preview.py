"""The first samples of a dataset on one sheet, without Ray."""

import cv2
import numpy as np

from synthgen.pipeline.maker import SampleMaker
from synthgen.pipeline.recipe import Recipe
from synthgen.renderers.arrays import Rgb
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
            row = [draft.style, draft.sketch.skeleton, *row]
        rows.append(row)
        labels.append(sample.label)
    return contact_sheet(rows), labels
