import subprocess
import sys

import cv2
import numpy as np
import pytest

from synthgen import Renderer
from synthgen.configs.sample import SampleSettings
from synthgen.pipeline.maker import SampleMaker
from synthgen.pipeline.recipe import Recipe
from synthgen.renderers.look.check import find_fault
from synthgen.renderers.look.marks import darkest_channel, darkness
from synthgen.renderers.look.paint import paint_on


@pytest.fixture(scope="module")
def renderer():
    return Renderer()


@pytest.fixture(scope="module")
def sketch(tmp_path_factory):
    text = tmp_path_factory.mktemp("text") / "text.txt"
    text.write_text("警察餐露霸赢藏疆天地玄黄宇宙洪荒日月盈昃辰宿列张寒来暑往秋收\n", encoding="utf-8")
    settings = SampleSettings(text=text, max_length=30, hand={"variation": 0, "neighbours": 0, "fill": (0.8, 0.8)})
    return SampleMaker(Recipe.open(settings)).sketch(0)


def dense_style(sketch, pen, width=3.5):
    skeleton = sketch.skeleton[:, : int(sketch.boxes[1, 2])]
    return paint_on(np.full((*skeleton.shape, 3), (230, 220, 190), np.uint8), skeleton, np.array(pen), width)


@pytest.mark.parametrize(("pen", "strongest"), [((0.2, 0.8, 0.8), 0), ((0.85, 0.75, 0.25), 2)])
def test_a_two_character_style_colours_a_long_line_to_its_end(renderer, sketch, pen, strongest):
    image = renderer.render(sketch.skeleton, dense_style(sketch, pen, 2.5))
    assert image.shape == (*sketch.skeleton.shape, 3) and image.dtype == np.uint8
    assert find_fault(image, sketch.skeleton, sketch.boxes) is None
    start, end = (image[:, part][sketch.skeleton[:, part] > 0].mean(0) for part in (slice(400, 600), slice(-200, None)))
    assert start.argmax() == end.argmax() == strongest
    assert np.abs(start - end).max() < 20


def test_an_empty_skeleton_on_a_thick_dense_style_gives_blank_paper(renderer, sketch):
    image = renderer.render(np.zeros((64, 300), np.uint8), dense_style(sketch, (0.9, 0.9, 0.9), 5))
    assert darkness(darkest_channel(image)).max() < 20
    assert np.abs(np.median(image, (0, 1)) - (230, 220, 190)).max() < 8


def test_no_writing_of_a_real_style_survives(renderer, real_data):
    for path in sorted((real_data / "hccdoc-sample/lines").glob("*.jpg")):
        image = renderer.render(np.zeros((64, 256), np.uint8), cv2.imread(str(path), cv2.IMREAD_COLOR_RGB))
        dark = darkness(darkest_channel(image)).astype(int)
        unruled = dark - cv2.morphologyEx(
            cv2.dilate(dark.astype(np.uint8), np.ones((5, 1))), cv2.MORPH_OPEN, np.ones((1, 49))
        )
        assert (unruled > 50).mean() < 0.012, path.name


@pytest.mark.parametrize("width", [1, 7, 64, 65])
def test_any_width_and_any_non_zero_value_will_do(renderer, sketch, width):
    skeleton, style = sketch.skeleton[:, 20 : 20 + width], dense_style(sketch, (0.8, 0.8, 0.8))[::2, ::2]
    image = renderer.render(skeleton, style)
    assert image.shape == (64, width, 3)
    assert np.array_equal(image, renderer.render(skeleton // 255, style))


def test_wrong_shapes_are_named(renderer):
    with pytest.raises(ValueError, match=r"\(64, W\)"):
        renderer.render(np.zeros((32, 99), np.uint8), np.zeros((64, 99, 3), np.uint8))
    with pytest.raises(ValueError, match="RGB uint8"):
        renderer.render(np.zeros((64, 99), np.uint8), np.zeros((64, 99, 3)))


def test_rendering_needs_neither_ray_nor_pytorch():
    code = """
import sys, numpy
sys.modules.update(ray=None, torch=None, wordfreq=None)
from synthgen import Renderer
print(Renderer().render(numpy.eye(64, dtype="uint8"), numpy.full((9, 9, 3), 200, "uint8")).shape)
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "(64, 64, 3)\n"
