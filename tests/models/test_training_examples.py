import cv2
import numpy as np
import pytest
from toy_training import write_photos

from synthgen.configs.styles import StyleSettings
from synthgen.configs.train import DataSettings, ValidationSettings
from synthgen.models.training.examples import Examples, balanced_shares
from synthgen.models.training.recompose import recompose
from synthgen.models.training.separation import ON_STROKE, separate
from synthgen.models.training.single_crop import shuffle_patches
from synthgen.models.training.split import split_lines
from synthgen.renderers.compositing.marks import box, darkest_channel, darkness
from synthgen.renderers.styles.photo_styles import open_styles


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    return open_styles(StyleSettings(styles=[write_photos(tmp_path_factory.mktemp("photos"))]), 64)


def ruled_line():
    line = np.full((128, 900, 3), 220, np.uint8)
    cv2.line(line, (0, 112), (899, 115), (120, 120, 140), 2)
    cv2.putText(line, "pen and paper, ink and light", (10, 80), cv2.FONT_HERSHEY_SIMPLEX, 2.4, (20, 30, 90), 1)
    return line


def test_single_crop_turns_every_patch_and_moves_it_a_little():
    rows, columns = np.mgrid[:128, :384]
    image = np.dstack([rows // 16, columns // 16, rows % 16 * 16 + columns % 16]).astype(np.uint8)
    shuffled = shuffle_patches(image, np.random.default_rng(0))
    patches = shuffled.reshape(8, 16, 24, 16, 3).swapaxes(1, 2).reshape(-1, 16, 16, 3)

    origins = patches[:, 0, 0, :2].astype(int)
    assert (patches[..., :2] == origins[:, None, None]).all()
    assert len({tuple(origin) for origin in origins}) == 8 * 24
    turned = [np.rot90(image[:16, :16, 2], turn) for turn in range(4)]
    turns = [next(turn for turn in range(4) if (patch[..., 2] == turned[turn]).all()) for patch in patches]
    assert np.bincount(turns).min() > 30
    distances = np.abs(origins - np.argwhere(np.ones((8, 24)))).max(1)
    assert (distances > 0).mean() > 0.8
    assert distances.mean() < 2


def test_an_example_depends_on_its_index_and_seed_alone(bank):
    def examples(seed):
        return Examples(bank, range(len(bank)), DataSettings(), 32, seed)

    forwards, backwards = examples(0), examples(0)
    expected = [forwards[index] for index in range(20)]
    for index in reversed(range(20)):
        assert all(map(np.array_equal, backwards[index], expected[index]))
    assert not np.array_equal(examples(1)[0][2], expected[0][2])


def test_a_shifted_style_is_an_intact_window_beside_the_target(bank):
    examples = Examples(bank, [0], DataSettings(shuffled=0, recomposed=0), 64, 0)
    for index in range(10):
        _, style, target = examples[index]
        overlaps = [(style[:, shift:], target[:, :-shift]) for shift in range(24, 97)]
        overlaps += [(target[:, shift:], style[:, :-shift]) for shift in range(24, 97)]
        assert any(np.array_equal(*overlap) for overlap in overlaps)


def test_a_line_narrower_than_a_crop_is_mirrored_with_its_skeleton(bank):
    skeleton, _, target = Examples(bank, [0], DataSettings(recomposed=0, aspect=10), 64, 0)[0]
    assert np.array_equal(target[:, :320], bank.image(0))
    assert np.array_equal(target[:, 320:], target[:, 319::-1])
    assert skeleton.any() and np.array_equal(skeleton[:, 320:], skeleton[:, 319::-1])


def test_separation_finds_the_paper_and_leaves_ruling_out_of_the_strokes():
    parts = separate(ruled_line())
    assert np.abs(parts.paper.astype(int) - 220).max() <= 6
    assert (parts.strokes[:100] == ON_STROKE).sum() > 1000
    assert not (parts.strokes[108:] == ON_STROKE).any()


def test_a_recomposed_target_shows_its_skeleton_and_nothing_else():
    line = ruled_line()
    parts, densities = separate(line), []
    for seed in range(30):
        skeleton, style, target = recompose(line, parts, (192, 64), np.random.default_rng(seed))
        dark = darkness(darkest_channel(target))
        if skeleton.any():
            assert (cv2.dilate(dark, box(3))[skeleton > 0] >= 8).mean() > 0.95
        assert (dark[cv2.dilate(skeleton, box(21)) == 0] > 25).sum() < 60
        assert not np.array_equal(style, target)
        densities.append(skeleton.mean())
    assert max(densities) > 0.1 > 3 * min(densities)


def test_small_sources_are_drawn_more_often():
    shares = balanced_shares(["scans"] * 400 + ["photos"] * 100)
    assert shares[400:].sum() == pytest.approx(1 / 3)


def test_no_page_is_on_both_sides_of_a_page_split(bank):
    split = split_lines(bank, ValidationSettings(share=0.25), seed=0)
    assert sorted(split.training + split.validation) == list(range(len(bank)))
    assert len(set(map(bank.page, split.validation))) == 1
    assert not set(map(bank.page, split.training)) & set(map(bank.page, split.validation))


@pytest.mark.parametrize("share", [0.001, 0.5, 0.999])
def test_a_line_split_holds_out_its_share_and_leaves_neither_side_empty(bank, share):
    split = split_lines(bank, ValidationSettings(by="line", share=share), seed=0)
    assert len(split.validation) == {0.001: 1, 0.5: round(len(bank) / 2), 0.999: len(bank) - 1}[share]
