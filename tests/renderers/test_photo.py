import cv2
import numpy as np
import pytest
from style_photos import line_photo

from synthgen.renderers.styles.photo import ink_contrast, ink_mask, is_light_on_dark, photo_skeleton


def photographed(ink, seed=0):
    """Ink of the given coverage on grainy paper that falls into shadow."""
    paper = np.linspace(235, 110, ink.shape[1]) * np.ones(ink.shape)
    grey = paper * (1 - 0.7 * cv2.GaussianBlur(ink, (0, 0), 0.6)) + np.random.default_rng(seed).normal(0, 3, ink.shape)
    return np.dstack([grey.clip(0, 255).astype(np.uint8)] * 3)


def distance_to(skeleton):
    return cv2.distanceTransform((skeleton == 0).astype(np.uint8), cv2.DIST_L2, 5)


@pytest.mark.parametrize(("height", "pen"), [(64, 1), (64, 4), (64, 10), (128, 3), (128, 22)])
def test_skeleton_follows_the_pen_without_spurs_or_loops(height, pen):
    x = np.linspace(0.3, 5.7, 200)
    path = [(np.stack([x, 0.5 + 0.22 * np.sin(3 * x)], 1) * height).astype(np.int32)]
    ink, truth = (cv2.polylines(np.zeros((height, 6 * height), np.float32), path, False, 1, w) for w in (pen, 1))
    skeleton = photo_skeleton(photographed(ink))
    assert distance_to(truth)[skeleton > 0].max() <= 1.5 + pen / 8
    assert np.percentile(distance_to(skeleton)[truth > 0], 98) <= 1.5 + pen / 8
    assert cv2.connectedComponents(skeleton)[0] == 2
    assert cv2.connectedComponents(1 - skeleton, connectivity=4)[0] == 2


def test_a_markers_pale_middle_is_ink_but_a_loop_stays_open():
    ink = np.zeros((64, 192), np.float32)
    ink[24:38, 10:110] = 1
    ink[28:34, 14:106] = 0.75
    cv2.circle(ink, (150, 32), 7, 1, 3)
    mask = ink_mask(photographed(ink))
    assert mask[25:37, 12:108].all()
    assert not mask[29:36, 147:154].any()


def test_blank_paper_has_no_skeleton_and_little_contrast():
    blank = photographed(np.zeros((64, 400), np.float32))
    assert not photo_skeleton(blank).any()
    assert ink_contrast(blank) < 0.08


def test_contrast_is_relative_to_the_paper():
    bright, dim = (ink_contrast(line_photo(paper=(level,) * 3, ink=(level // 2,) * 3)) for level in (240, 100))
    assert bright == pytest.approx(0.5, abs=0.05)
    assert dim == pytest.approx(bright, abs=0.03)


def test_real_lines_are_dark_on_light_and_their_negatives_are_not(real_data):
    files = sorted((real_data / "hccdoc-sample/lines").glob("*.jpg"))
    lines = [cv2.imread(str(file)) for file in files]
    assert lines
    assert not any(map(is_light_on_dark, lines))
    assert all(is_light_on_dark(255 - line) for line in lines)
    assert all(is_light_on_dark(np.hstack([line, line, 255 - line])) for line in lines)
