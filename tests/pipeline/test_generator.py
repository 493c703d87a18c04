import json
import pickle
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import product

import cv2
import numpy as np
import pytest
from labelled_lines import photo_of, skeleton_of
from toy_training import write_photos

from synthgen import LineDataset, LineGenerator, UserError
from synthgen.configs.layout import MessSettings
from synthgen.models.evaluation.fidelity import add_faint_writing, residue
from synthgen.pipeline.fingerprint import identity_of
from synthgen.pipeline.generator import STYLES_KEPT, TRIES
from synthgen.renderers.compositing.check import find_fault
from synthgen.renderers.compositing.marks import darkness


def generator_of(**settings):
    return LineGenerator(n=200, **settings)


def with_styles(generator, styles):
    return LineGenerator.from_inputs(replace(generator.inputs, styles=styles))


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "one.txt"
    path.write_text("Hello world 你好，一二三。\n", encoding="utf-8")
    return path


def test_one_text_gives_different_images_and_another_seed_gives_others(text):
    samples = [
        generator[i] for generator in (generator_of(text=text), generator_of(text=text, seed=1)) for i in range(20)
    ]
    assert {sample.label for sample in samples} == {"Hello world 你好，一二三。"}
    assert len({sample.jpeg for sample in samples}) == 40
    assert sum(sample.painted for sample in samples) == 0


def test_a_sample_depends_on_its_index_alone(text):
    first = generator_of(text=text)
    second = pickle.loads(pickle.dumps(first))
    assert [first[i] for i in range(4)][::-1] == [second[i] for i in (3, 2, 1, 0)]


def test_a_sample_records_what_was_drawn(text):
    sample = generator_of(text=text)[0]
    assert sample.image.shape == (sample.height, sample.width, 3)
    assert len(sample.boxes) == len(sample.label)
    assert json.loads(json.dumps(sample.draws)).keys() == {"hand", "crop", "style", "camera"}


def test_a_failed_rendering_keeps_its_label_and_ink_and_takes_the_next_style(text):
    generator = generator_of(text=text)
    item = generator.prepare(0)
    sample = generator.finish(item, np.full_like(item.line.skeleton, 200)[..., None])
    assert sample.rejections == ("faint ink",) and not sample.painted
    assert sample.label == item.line.label
    assert sample.style_source == generator.inputs.styles.name(generator.choose_style(item.line, 1).style_index)
    assert find_fault(sample.image, item.line.skeleton, item.line.boxes) is None


class Copies:
    """Stands in for a bank of styles."""

    def __init__(self, picture, count=1):
        self.picture, self.count, self.reads = picture, count, 0

    def __len__(self):
        return self.count

    def image(self, index):
        self.reads += 1
        return self.picture

    def is_negative(self, index):
        return False

    def name(self, index):
        return str(index)


@pytest.mark.parametrize("settings", [{}, {"restore_paper": False}, {"renderer": "paint"}])
def test_paper_with_only_faint_writing_gets_a_pen_and_shows_none_of_it(text, settings):
    style, marks = add_faint_writing(np.full((64, 1200, 3), 215, np.uint8), np.random.default_rng(1))
    generator = with_styles(generator_of(text=text, **settings), Copies(style))
    for index in range(8):
        sample, skeleton = generator[index], generator.prepare(index).line.skeleton
        start = sample.draws["style"]["start"]
        window = np.s_[:, start : start + sample.width]
        assert not sample.rejections
        assert residue(sample.image, marks[window], skeleton) < 0.1 < residue(style[window], marks[window], skeleton)


def test_a_bank_too_large_to_keep_is_analysed_once_for_four_samples(text):
    styles = Copies(np.full((64, 99, 3), 215, np.uint8), 100 * STYLES_KEPT)
    generator = with_styles(generator_of(text=text), styles)
    line = generator.prepare(0).line
    chosen = [generator.choose_style(replace(line, index=index), 0).style_index for index in range(128)]
    assert len(set(chosen[:16])) == 16 and len(set(chosen)) == styles.reads == 32


def test_a_neighbour_still_runs_off_the_edge_of_the_finished_image(tmp_path):
    (tmp_path / "sums.txt").write_text("1034.32\n17,612.72\nsee a cafe\n", encoding="utf-8")
    generator, seen = generator_of(text=tmp_path / "sums.txt", hand={"neighbours": 1}), 0
    for index in range(80):
        sample, skeleton = generator[index], generator.prepare(index).line.skeleton
        dark = darkness(cv2.cvtColor(sample.image, cv2.COLOR_RGB2GRAY))
        _, blobs = cv2.connectedComponents(np.uint8(dark > 0.45 * np.median(dark[skeleton > 0])))
        _, strokes = cv2.connectedComponents(skeleton)
        tips = (skeleton > 0) & np.isin(strokes, strokes[[0, -1]])
        shown = set(blobs[tips]) - {0}
        assert shown <= set(blobs[[0, -1]].ravel()), index
        seen += len(shown)
    assert seen > 200


def test_when_no_style_will_do_the_sample_is_painted_on_plain_paper(text):
    generator = with_styles(generator_of(text=text), Copies(np.zeros((64, 64, 3), np.uint8)))
    sample, line = generator[0], generator.prepare(0).line
    assert sample.painted and sample.style_source == "plain paper" and len(sample.rejections) == 2 * TRIES
    assert find_fault(sample.image, line.skeleton, line.boxes) is None


def test_identity_follows_contents_and_settings_but_not_places(text, tmp_path):
    def identity(**settings):
        return identity_of(generator_of(**settings).inputs)

    def differences(other):
        return {key for key, value in identity(text=text).items() if other[key] != value}

    copy = shutil.copy(text, tmp_path / "elsewhere.txt")
    assert differences(identity(text=copy)) == set()
    assert differences(identity(text=text, hand={"neighbours": 0})) == {"hand.neighbours"}
    copy.write_text("再见\n", encoding="utf-8")
    assert differences(identity(text=copy)) == {"ink and text"}


def test_samples_are_those_of_the_dataset(config, reference):
    lines, dataset = LineGenerator(config=config), LineDataset(reference.out)
    assert len(lines) == len(dataset) == 330
    for index in (0, 7, np.int64(200), -1):
        image, label = dataset[index]
        assert lines[index].label == label and lines[index].image.dtype == np.uint8
        assert np.array_equal(lines[index].image, np.array(image))
    dataset.close()
    for index in (330, -331):
        with pytest.raises(IndexError, match="n=330"):
            lines[index]


def test_write_gives_any_text_the_hand_and_style_of_a_sample():
    lines = LineGenerator(n=10, max_length=6)
    own, other = lines[7], lines.write("任何文字 ab", 7)
    assert lines.write(own.label, 7) == own
    assert (other.label, len(other.boxes), other.draws["hand"]) == ("任何文字 ab", 7, own.draws["hand"])
    assert lines.write(other.label, 10**6).jpeg != other.jpeg


@pytest.mark.parametrize(
    ("text", "message"), [("a\U0001f9a9", r"U\+1F9A9"), (" ", "0 visible"), ("a" * 999, "1 to 200")]
)
def test_text_that_cannot_be_written_is_refused(text, message):
    with pytest.raises(UserError, match=message):
        LineGenerator(n=1, renderer="paint").write(text, 0)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"n": 1, "style": "photos"}, "^unknown setting 'style'; did you mean 'styles'"),
        ({"n": 1, "hand": {"cursiv": 1}}, "^hand: unknown setting 'cursiv'"),
        ({"n": 1, "max_length": 0}, "^max_length: .* greater than or equal to 1"),
        ({"n": 1, "text": "nowhere.txt"}, "nowhere.txt"),
        ({"n": 1, "renderer": "paint", "device": "cuda"}, "no use with"),
        ({}, "^Give n"),
    ],
)
def test_a_wrong_keyword_is_named(keys, message):
    with pytest.raises(UserError, match=message):
        LineGenerator(**keys)


def test_it_imports_neither_ray_nor_pytorch():
    code = "import sys, synthgen; synthgen.LineGenerator(n=1)[0].image; print({'ray', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_retry_uses_the_engine_that_the_settings_name(text, monkeypatch):
    monkeypatch.setattr("synthgen.models.engines.onnx_engine.OnnxEngine", None)
    generator = generator_of(text=text, engine={"runtime": "torch"})
    item = generator.prepare(0)
    sample = generator.finish(item, np.full_like(item.line.skeleton, 200)[..., None])
    assert sample.rejections and not sample.painted and generator.engine.columns_run > sample.width / 2


@pytest.mark.filterwarnings("ignore:This DataLoader will create")
@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_data_loaders_workers_make_the_same_samples_after_the_parent_has(text, tmp_path, start):
    from torch.utils.data import DataLoader

    lines = LineGenerator(n=12, text=text, styles=write_photos(tmp_path, pages=1))
    expected = list(lines)
    loader = DataLoader(lines, 3, num_workers=2, collate_fn=list, multiprocessing_context=start, timeout=200)
    assert [sample for batch in loader for sample in batch] == expected


@pytest.mark.parametrize(
    ("layout", "language"), [*product(["line", "field", "page"], ["zh", "fr"]), ("vertical", "zh")]
)
def test_the_networks_images_may_be_read_only_as_they_are_from_a_gpu_actor(layout, language):
    mess = dict.fromkeys(MessSettings.model_fields, 0.4)
    generator = LineGenerator(2 if layout == "page" else 12, layout=layout, language=language, mess=mess)
    items = generator.prepare_all(range(len(generator)))
    images = generator.render(items)
    for image in images:
        image.flags.writeable = False
    assert generator.finish_all(items, images) == list(generator)


@pytest.mark.parametrize("renderer", ["network", "paint"])
def test_the_ink_of_hanzi_is_uneven_unless_the_style_is_kept_to(renderer):
    camera = dict.fromkeys(["shadow", "blur", "low_resolution", "sharpen", "noise"], 0) | {"jpeg_quality": [100, 100]}

    def spread(**settings):
        generator = LineGenerator(20, renderer=renderer, camera=camera, **settings)
        spreads = []
        for index, sample in enumerate(generator):
            ink = darkness(sample.image[..., 1])[generator.prepare(index).line.skeleton > 0]
            spreads.append(ink.std() / ink.mean())
        return np.mean(spreads)

    assert spread() > spread(vary_styles=False) + 0.02


def test_a_photos_pen_light_and_ruling_vary_unless_it_is_kept_to(text, tmp_path):
    cv2.imwrite(str(tmp_path / "line.png"), photo_of(skeleton_of("the rain is over", height=64)))
    still = {"camera": {"noise": 0, "shadow": 1e-9}, "hand": {"neighbours": 0}}

    def looks(**settings):
        generator = generator_of(text=text, styles=tmp_path, **still, **settings)
        items = generator.prepare_all(range(40))
        samples = generator.finish_all(items, generator.render(items))
        # A rule darkens nearly every column of some band of rows, which writing does not.
        bands = (cv2.dilate(darkness(sample.image[..., 1]), np.ones((9, 1))) for sample in samples)
        is_ruled = [(band > 12).mean(1).max() > 0.98 for band in bands]
        return np.mean([item.pen_width for item in items]), np.array(is_ruled), [s.draws for s in samples]

    (fine, is_ruled, draws), (own, was_ruled, own_draws) = looks(), looks(vary_styles=False)
    assert fine < 0.95 * own
    kinds = np.array([row["style"]["ruling"] or "none" for row in draws])
    assert is_ruled[kinds == "lined"].mean() > 0.7 and not is_ruled[kinds == "none"].any() and not was_ruled.any()
    assert all(row["camera"]["shadow"] for row in draws) and not any(row["camera"]["shadow"] for row in own_draws)
