import json
import pickle
import shutil
from dataclasses import replace
from io import BytesIO

import cv2
import numpy as np
import pytest
from PIL import Image

from synthgen.configs.errors import UserError
from synthgen.configs.sample import SampleSettings
from synthgen.models.evaluation.fidelity import add_faint_writing, residue
from synthgen.pipeline.fingerprint import recipe_identity
from synthgen.pipeline.maker import STYLES_KEPT, TRIES, SampleMaker
from synthgen.pipeline.recipe import Recipe
from synthgen.renderers.compositing.check import find_fault
from synthgen.renderers.compositing.marks import darkness


def maker_of(**settings):
    return SampleMaker(Recipe.open(SampleSettings(**settings)))


def pixels(sample):
    return np.array(Image.open(BytesIO(sample.jpeg)))


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "one.txt"
    path.write_text("Hello world 你好，一二三。\n", encoding="utf-8")
    return path


def test_one_text_gives_different_images_and_another_seed_gives_others(text):
    samples = [maker.make(i) for maker in (maker_of(text=text), maker_of(text=text, seed=1)) for i in range(20)]
    assert {sample.label for sample in samples} == {"Hello world 你好，一二三。"}
    assert len({sample.jpeg for sample in samples}) == 40
    assert sum(sample.painted for sample in samples) == 0


def test_a_sample_depends_on_its_index_alone(text):
    first = maker_of(text=text)
    second = SampleMaker(pickle.loads(pickle.dumps(first.recipe)))
    assert [first.make(i) for i in range(4)][::-1] == [second.make(i) for i in (3, 2, 1, 0)]


def test_a_sample_records_what_was_drawn(text):
    sample = maker_of(text=text).make(0)
    assert pixels(sample).shape == (sample.height, sample.width, 3)
    assert len(sample.boxes) == len(sample.label)
    assert json.loads(json.dumps(sample.draws)).keys() == {"hand", "crop", "style", "camera"}


def test_a_failed_rendering_keeps_its_label_and_ink_and_takes_the_next_style(text):
    maker = maker_of(text=text)
    draft = maker.draft(maker.sketch(0))
    sample = maker.finish(draft, np.full_like(draft.style, 200))
    assert sample.rejections == ("faint ink",) and not sample.painted
    assert sample.label == draft.sketch.label
    assert sample.style_source == maker.recipe.styles.name(maker.draft(draft.sketch, 1).style_index)
    assert find_fault(pixels(sample), draft.sketch.skeleton, draft.sketch.boxes) is None


class Copies:
    """Stands in for a bank of styles."""

    def __init__(self, picture, count=1):
        self.picture, self.count, self.reads = picture, count, 0

    def __len__(self):
        return self.count

    def image(self, index):
        self.reads += 1
        return self.picture

    def name(self, index):
        return str(index)


@pytest.mark.parametrize("settings", [{}, {"restore_paper": False}, {"renderer": "paint"}])
def test_paper_with_only_faint_writing_gets_a_pen_and_shows_none_of_it(text, settings):
    style, marks = add_faint_writing(np.full((64, 1200, 3), 215, np.uint8), np.random.default_rng(1))
    maker = SampleMaker(replace(maker_of(text=text, **settings).recipe, styles=Copies(style)))
    for index in range(8):
        sample, skeleton = maker.make(index), maker.sketch(index).skeleton
        start = sample.draws["style"]["start"]
        window = np.s_[:, start : start + sample.width]
        assert not sample.rejections
        assert residue(pixels(sample), marks[window], skeleton) < 0.1 < residue(style[window], marks[window], skeleton)


def test_a_bank_too_large_to_keep_is_analysed_once_for_four_samples(text):
    styles = Copies(np.full((64, 99, 3), 215, np.uint8), 100 * STYLES_KEPT)
    maker = SampleMaker(replace(maker_of(text=text).recipe, styles=styles))
    sketch = maker.sketch(0)
    chosen = [maker.draft(replace(sketch, index=index)).style_index for index in range(128)]
    assert len(set(chosen[:16])) == 16 and len(set(chosen)) == styles.reads == 32


def test_a_neighbour_still_runs_off_the_edge_of_the_finished_image(tmp_path):
    (tmp_path / "sums.txt").write_text("1034.32\n17,612.72\nsee a cafe\n", encoding="utf-8")
    maker, seen = maker_of(text=tmp_path / "sums.txt", hand={"neighbours": 1}), 0
    for index in range(60):
        sample, skeleton = maker.make(index), maker.sketch(index).skeleton
        dark = darkness(cv2.cvtColor(pixels(sample), cv2.COLOR_RGB2GRAY))
        _, blobs = cv2.connectedComponents(np.uint8(dark > 0.45 * np.median(dark[skeleton > 0])))
        _, strokes = cv2.connectedComponents(skeleton)
        tips = (skeleton > 0) & np.isin(strokes, strokes[[0, -1]])
        shown = set(blobs[tips]) - {0}
        assert shown <= set(blobs[[0, -1]].ravel()), index
        seen += len(shown)
    assert seen > 200


def test_when_no_style_will_do_the_sample_is_painted_on_plain_paper(text):
    maker = SampleMaker(replace(maker_of(text=text).recipe, styles=Copies(np.zeros((64, 64, 3), np.uint8))))
    sample, sketch = maker.make(0), maker.sketch(0)
    assert sample.painted and sample.style_source == "plain paper" and len(sample.rejections) == 2 * TRIES
    assert find_fault(pixels(sample), sketch.skeleton, sketch.boxes) is None


def test_identity_follows_contents_and_settings_but_not_places(text, tmp_path):
    def identity(**settings):
        return recipe_identity(Recipe.open(SampleSettings(**settings)))

    def differences(other):
        return {key for key, value in identity(text=text).items() if other[key] != value}

    copy = shutil.copy(text, tmp_path / "elsewhere.txt")
    assert differences(identity(text=copy)) == set()
    assert differences(identity(text=text, hand={"neighbours": 0})) == {"hand.neighbours"}
    copy.write_text("再见\n", encoding="utf-8")
    assert differences(identity(text=copy)) == {"ink and text"}


def test_a_height_that_the_model_cannot_render_is_refused():
    with pytest.raises(UserError, match="64 high"):
        maker_of(height=32)
