import subprocess
import sys

import cv2
import numpy as np
import pytest

from synthgen import Renderer
from synthgen.models.evaluation.fidelity import add_faint_writing, grain_kept, residue
from synthgen.pipeline.generator import LineGenerator
from synthgen.renderers.compositing.check import find_fault
from synthgen.renderers.compositing.fit import fit_style
from synthgen.renderers.compositing.marks import darkest_channel, darkness
from synthgen.renderers.compositing.paint import paint_on


@pytest.fixture(scope="module")
def renderer():
    return Renderer()


@pytest.fixture(scope="module")
def sketch(tmp_path_factory):
    text = tmp_path_factory.mktemp("text") / "text.txt"
    text.write_text("警察餐露霸赢藏疆天地玄黄宇宙洪荒日月盈昃辰宿列张寒来暑往秋收\n", encoding="utf-8")
    lines = LineGenerator(1, text=text, max_length=30, hand={"variation": 0, "neighbours": 0, "fill": (0.8, 0.8)})
    return lines.prepare(0).line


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


def grainy(width, colour=(225, 220, 205), deviation=1.5):
    return (np.random.default_rng(0).normal(0, deviation, (64, width, 1)) + colour).astype(np.uint8)


@pytest.mark.parametrize("level", [-30, -4, 4, 30, (20, -12, 8)])
@pytest.mark.parametrize(("size", "spread"), [(0.6, 1), (1.3, 1), (2.6, 1), (2.2, 7)])
def test_faint_writing_leaves_no_residue(renderer, sketch, level, size, spread):
    marks = cv2.putText(np.zeros((64, 512), np.uint8), "Li Wei 138 0013 8000 " * 3, (5, 56), 0, size, 255, 2)
    marks = cv2.blur(cv2.dilate(marks, np.ones((spread, spread))), (spread, spread))
    written = paint_on(
        grainy(512, deviation=0.4), sketch.skeleton[:, -512:] * (np.arange(512) < 150), np.full(3, 0.8), 2.5
    )
    style = (written + marks[..., None] / 255 * level).clip(0, 255).astype(np.uint8)
    skeleton = sketch.skeleton[:, :512] * (np.arange(512) < 256)
    assert residue(renderer.render(skeleton, style), marks, skeleton) < 0.06


def test_real_paper_keeps_its_grain_and_loses_faint_writing(renderer, sketch, real_data):
    skeleton, rng, grains, residues = (
        sketch.skeleton[:, :512] * (np.arange(512) < 256),
        np.random.default_rng(0),
        [],
        [],
    )
    for path in sorted((real_data / "hccdoc-sample/lines").glob("*.jpg"))[::2]:
        style = fit_style(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB), 64, 512)
        marked, marks = add_faint_writing(style, rng)
        grains.append(grain_kept(renderer.render(skeleton, style), style, skeleton))
        residues.append(residue(renderer.render(skeleton, marked), marks, skeleton))
    assert np.median([grain for grain in grains if grain is not None]) > 0.75
    assert np.quantile(residues, 0.95) < 0.1  # real ruling may happen to lie along the digits' feet


@pytest.mark.parametrize("colour", [(250, 250, 250), (200, 160, 110), (90, 90, 100)])
def test_blank_paper_lends_its_colour_and_gets_a_legible_pen(renderer, sketch, colour):
    for width in (20, 300, 301, 302, 900):
        image = renderer.render(sketch.skeleton, grainy(width, colour))
        assert find_fault(image, sketch.skeleton, sketch.boxes) is None
        assert np.median(image[:3], (0, 1)) == pytest.approx(colour, abs=3)


@pytest.mark.parametrize("pen", [(0.85, 0.85, 0.85), (0.85, 0.75, 0.25), (0.4, 0.4, 0.4)])
def test_a_teachers_red_tick_does_not_recolour_the_ink(renderer, sketch, pen):
    skeleton = sketch.skeleton[:, :400]
    style = paint_on(grainy(400), sketch.skeleton[:, -400:], np.array(pen), 2)
    tick = cv2.polylines(style.copy(), [np.array([[150, 25], [180, 58], [290, 4]])], False, (215, 25, 35), 4)
    plain, ticked = (renderer.render(skeleton, line).astype(float) for line in (style, tick))
    for part in np.split(np.arange(400), 8):
        before, after = (image[:, part][skeleton[:, part] > 0].mean(0) for image in (plain, ticked))
        assert np.abs((after - after.mean()) - (before - before.mean())).max() < 10


def test_a_thick_pen_leaves_small_loops_open_and_stays_thick_on_large_writing(renderer):
    bars = np.zeros((64, 400), np.uint8)
    bars[10:54, 20::30] = 255
    style, loops = paint_on(grainy(400), bars, np.full(3, 0.9), 7), np.zeros_like(bars)
    centres = np.arange(20, 380, 10)
    for x in centres.tolist():
        cv2.circle(loops, (x, 32), 3, 255)
    assert renderer.render(loops, style)[32, centres].mean() > 170
    assert (renderer.render(bars, style)[32, :, 0] < 120).sum() > 3.5 * np.count_nonzero(bars[32])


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
