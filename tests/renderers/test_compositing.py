import cv2
import numpy as np
import pytest
from PIL import Image

from synthgen.configs.errors import UserError
from synthgen.configs.look import CameraSettings, HandSettings
from synthgen.renderers.compositing.camera import Camera
from synthgen.renderers.compositing.check import find_fault
from synthgen.renderers.compositing.fit import fit_style
from synthgen.renderers.compositing.paint import move_ink, paint_on, paint_plainly
from synthgen.renderers.compositing.pen import widest_pen
from synthgen.renderers.compositing.style import Style
from synthgen.renderers.fonts.typesetting import Hand, set_in_squares
from synthgen.renderers.hand.line import write_line
from synthgen.renderers.ink.builtin import all_typefaces
from synthgen.renderers.ink.typefaces import typeface
from synthgen.renderers.sheet import contact_sheet, save_picture
from synthgen.renderers.styles.synthetic import SyntheticStyles

BLUE_PEN = np.array([0.85, 0.75, 0.3])


def written(text, seed=0, fill=0.8):
    script = set_in_squares(text, Hand("kai", [typeface("kai"), *all_typefaces()]), "builtin")
    return write_line(
        script, 64, np.random.default_rng(seed), HandSettings(variation=0, fill=(fill, fill), neighbours=0)
    )


def ruled_paper(width):
    """Grainy, with a shadow, a rule across and one down."""
    paper = np.random.default_rng(0).normal(220, 1.5, (64, width, 1)) * np.linspace(1, 0.7, width)[:, None]
    paper[50:52] *= 0.88
    paper[:, 100] *= 0.88
    return (paper * [1, 0.97, 0.88]).astype(np.uint8)


@pytest.fixture(scope="module")
def line():
    return written("太阳照常升起。")


@pytest.fixture(scope="module")
def paper(line):
    return ruled_paper(line.skeleton.shape[1])


@pytest.fixture(scope="module")
def style(paper):
    return paint_on(paper, written("警察餐露霸赢藏疆").skeleton[:, : paper.shape[1]], BLUE_PEN, 3)


def test_a_short_style_is_mirrored_and_a_tall_one_scaled():
    style = np.arange(3, dtype=np.uint8).reshape(1, 3, 1).repeat(4, 0).repeat(3, 2)
    assert fit_style(style, 4, 8)[0, :, 0].tolist() == [0, 1, 2, 2, 1, 0, 0, 1]
    assert fit_style(style, 4, 2, start=1)[0, :, 0].tolist() == [1, 2]
    assert fit_style(np.zeros((500, 2, 3), np.uint8), 64, 90).shape == (64, 90, 3)


def rebuilt(style, seed=0):
    return Style.of(style).paper.synthesise(style.shape[1], 0, np.random.default_rng(seed)).astype(int)


def test_rebuilt_paper_has_the_shadow_and_ruling_but_not_the_writing(paper, style):
    assert ((paper.astype(int) - style).max(2) > 60).mean() > 0.15
    assert np.abs(rebuilt(style) - paper).mean() < 4
    blank = rebuilt(paper)[..., 0]
    assert (blank[46] - blank[50] > 10).mean() > 0.9 and (blank[:, 96] - blank[:, 100] > 10).mean() > 0.9


@pytest.mark.parametrize("slope", [0, 0.012, -0.03])
def test_sloped_and_squared_ruling_keeps_its_place_and_colour(slope):
    y, x = np.mgrid[:64, :500]
    distance = np.minimum(np.abs(y - 40 - slope * (x - 250)), np.abs((x + slope * y) % 40 - 20))
    paper = np.uint8(230 - np.clip(1.3 - distance, 0, 1)[..., None] * (25, 15, 0))
    across, down = np.abs(y - 40 - slope * (x - 250)) < 0.5, np.abs((x + slope * y) % 40 - 20) < 0.5
    red, _, blue = np.moveaxis(230 - rebuilt(paper), 2, 0)
    assert red[across].mean() > 15 and red[down].mean() > 10 and blue[across | down].mean() < 4
    assert red[cv2.dilate(np.uint8(across | down), np.ones((5, 5))) == 0].max() < 8


@pytest.mark.parametrize("level", [190, 40])
def test_a_rule_moves_to_the_baseline_and_stays_paler_than_the_ink(level):
    paper = np.full((64, 400, 3), 230, np.uint8)
    paper[58:60] = level
    style = Style.of(paint_on(paper, written("警察餐露霸赢藏疆警察").skeleton[:, :400], np.full(3, 0.85), 3))
    found = [style.paper.ruled_along((40, 50), 400, 0, np.random.default_rng(seed)) for seed in range(20)]
    assert 14 <= sum(map(bool, found)) < 20
    for ruled, _ in filter(None, found):
        left, right = ruled[:, :20].mean((1, 2)), ruled[:, -20:].mean((1, 2))
        assert 37 <= left.argmin() <= 47 and 8 <= right.argmin() - left.argmin() <= 11
        assert 125 < left.min() < 210 and left[54:].min() > 215


def test_the_stems_of_letters_taller_than_the_line_are_not_ruling():
    paper = np.full((64, 500, 3), 230, np.uint8)
    paper[:, [30, 55, 140, 190, 203, 330, 410]] = 210
    assert np.ptp(rebuilt(paper).mean((0, 2))) < 5


@pytest.mark.parametrize(("deviation", "blur"), [(1, 0.1), (4, 0.1), (3, 1)])
def test_grain_matches_in_strength_and_scale_and_is_new_each_time(deviation, blur):
    noise = cv2.GaussianBlur(np.random.default_rng(0).normal(size=(64, 400)), (0, 0), blur)
    paper = np.rint(200 + deviation * noise / noise.std()).astype(np.uint8)[..., None].repeat(3, 2)
    first, second, real = rebuilt(paper)[..., 0], rebuilt(paper, 1)[..., 0], paper[..., 0].astype(int)
    assert first.std() == pytest.approx(real.std(), rel=0.2)
    assert np.diff(first).std() == pytest.approx(np.diff(real).std(), rel=0.25)
    assert np.abs(np.triu(np.corrcoef([first.ravel(), second.ravel(), real.ravel()]), 1)).max() < 0.1


def test_only_the_strokes_of_a_rendering_reach_the_paper(line, paper):
    rendered = paint_on(np.full_like(paper, 200), line.skeleton, BLUE_PEN, 2.5)
    clean = move_ink(rendered, line.skeleton, paper, BLUE_PEN)
    cv2.circle(rendered, (len(rendered[0]) - 4, 3), 5, (0, 0, 0), -1)
    assert np.array_equal(move_ink(rendered, line.skeleton, paper, BLUE_PEN)[:10, -10:], clean[:10, -10:])
    assert find_fault(clean, line.skeleton, line.boxes) is None


def test_a_styles_pen_is_measured(style):
    pen = Style.of(style).pen
    assert pen.absorbed == pytest.approx(BLUE_PEN, abs=0.12) and pen.width == pytest.approx(3, abs=1)


def test_the_finest_pen_follows_the_height():
    crowded = [np.tile(np.uint8([255, 0]), (height, 50)) for height in (32, 64, 128)]
    assert list(map(widest_pen, crowded)) == pytest.approx([1.3, 2, 4], abs=0.1)


def test_nothing_faint_reaches_the_network(line):
    marked = paint_on(np.full((*line.skeleton.shape, 3), 220, np.uint8), line.skeleton[:, ::-1], np.full(3, 0.13), 4)
    marked[:, :64] = 220
    marked[10:50, 20:23] = marked[10:50, 40:43] = 30
    style = Style.of(marked)
    swatch = style.pen.swatch(style.paper.light, 999, np.random.default_rng(0))
    assert len(np.unique(swatch)) == 2


@pytest.mark.parametrize("with_boxes", [True, False])
def test_the_check_notices_any_one_missing_stroke(line, paper, with_boxes):
    count, parts = cv2.connectedComponents(line.skeleton)
    assert count > 12
    for part in range(1, count):
        others = line.skeleton * (parts != part)
        if (cv2.dilate(others, np.ones((9, 9), np.uint8))[parts == part] == 0).sum() > 3:
            image = paint_on(paper, others, BLUE_PEN, 2.5)
            assert find_fault(image, line.skeleton, line.boxes if with_boxes else None) == "missing strokes"


def test_the_check_notices_faint_blotted_and_stray_ink(line, paper):
    assert find_fault(paint_on(paper, line.skeleton, BLUE_PEN / 8, 2.5), line.skeleton) == "faint ink"
    dense = written("赢藏疆露", fill=0.6)
    for width, fault in ((2.5, None), (4.7, "blotted character")):
        image = paint_on(np.full((*dense.skeleton.shape, 3), 220, np.uint8), dense.skeleton, BLUE_PEN, width)
        assert find_fault(image, dense.skeleton, dense.boxes) == fault
    start = line.skeleton * (np.arange(paper.shape[1]) < line.boxes[-2, 0])
    ghostly = paint_on(paint_on(paper, start, BLUE_PEN, 2.5), line.skeleton, BLUE_PEN / 2, 2.5)
    assert find_fault(ghostly, start) == "stray writing"


def test_plain_painting_passes_the_check_on_dense_characters():
    dense = written("赢藏疆露、一")
    assert find_fault(paint_plainly(dense.skeleton), dense.skeleton, dense.boxes) is None


def test_the_camera_degrades_without_moving_the_ink(line):
    image, rng = paint_plainly(line.skeleton), np.random.default_rng(0)
    settings = CameraSettings(shadow=0, blur=1, low_resolution=1, sharpen=1, noise=1)
    camera = Camera.sample(rng, settings, 64, line.hanzi_size)
    shot = camera.apply(image, rng)
    assert shot.shape == image.shape and np.abs(shot.astype(int) - image).mean() > 2
    shift, _ = cv2.phaseCorrelate(np.float32(image[..., 0]), np.float32(shot[..., 0]))
    assert np.abs(shift).max() < 0.5


@pytest.mark.parametrize(("blur", "has_case", "share"), [(None, False, 0.12), (None, True, 0.3), (0, True, 0)])
def test_the_cameras_chances_follow_the_script_unless_they_are_given(blur, has_case, share):
    rng, settings = np.random.default_rng(0), CameraSettings(blur=blur)
    cameras = [Camera.sample(rng, settings, 64, 45, has_case=has_case) for _ in range(1000)]
    assert np.mean([camera.blur > 0 for camera in cameras]) == pytest.approx(share, rel=0.25)


def test_a_shadow_darkens_softly_and_leaves_the_writing_legible(line):
    image, rng = paint_plainly(line.skeleton), np.random.default_rng(0)
    settings = CameraSettings(shadow=1, gradient=0, blur=0, low_resolution=0, sharpen=0, noise=0)
    shots = [Camera.sample(rng, settings, 64, line.hanzi_size).apply(image, rng) for _ in range(30)]
    assert all((shot <= image).all() and find_fault(shot, line.skeleton, line.boxes) is None for shot in shots)
    assert np.median([np.ptp(shot[0, :, 0]) for shot in shots]) > 40


def test_a_gradient_runs_across_the_line_and_leaves_the_writing_legible(line):
    image, rng = paint_plainly(line.skeleton), np.random.default_rng(0)
    settings = CameraSettings(shadow=0, gradient=1, blur=0, low_resolution=0, sharpen=0, noise=0)
    cameras = [Camera.sample(rng, settings, 64, line.hanzi_size) for _ in range(30)]
    assert all(find_fault(camera.apply(image, rng), line.skeleton, line.boxes) is None for camera in cameras)
    light = np.array([camera.apply(np.full_like(image, 255), rng)[..., 0] for camera in cameras], float)
    fall = (light[:, 0] - light[:, -1]).mean(1)
    assert fall.min() < -60 and fall.max() > 60
    assert np.abs(light[..., 64:] - light[..., :-64]).mean() < 0.1 * np.abs(fall).mean()


@pytest.mark.parametrize(
    ("given", "has_case", "share"),
    [({}, False, 0.9), ({}, True, 0), ({"shadow": 0}, False, 0), ({"shadow": 0, "gradient": 0.5}, True, 0.5)],
)
def test_gradients_go_with_shadows_and_the_script_unless_their_chance_is_given(given, has_case, share):
    rng = np.random.default_rng(0)
    cameras = [Camera.sample(rng, CameraSettings(**given), 64, 45, has_case=has_case) for _ in range(1000)]
    assert np.mean([camera.gradient > 0 for camera in cameras]) == pytest.approx(share, rel=0.1)


def test_built_in_styles_vary_in_light_and_colour():
    styles = SyntheticStyles(64)
    papers = np.array([np.median(styles.image(index), (0, 1)) for index in range(40)])
    assert np.ptp(papers.mean(1)) > 70 and np.ptp(papers[:, 0] - papers[:, 2]) > 40


def test_a_sheet_replaces_an_earlier_sheet_but_never_a_photo(tmp_path, paper):
    for name in ("sheet.png", "sheet.JPG"):
        save_picture(tmp_path / name, contact_sheet([[paper]]))
        save_picture(tmp_path / name, contact_sheet([[paper], [paper]]))
        assert Image.open(tmp_path / name).height > 128
    Image.fromarray(paper).save(tmp_path / "mine.png")
    with pytest.raises(UserError, match="not a sheet"):
        save_picture(tmp_path / "mine.png", contact_sheet([[paper]]))
    assert np.array_equal(Image.open(tmp_path / "mine.png"), paper)
