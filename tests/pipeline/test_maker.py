import json
import pickle
import shutil
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from synthgen.configs.errors import UserError
from synthgen.configs.sample import SampleSettings
from synthgen.pipeline.fingerprint import recipe_identity
from synthgen.pipeline.maker import TRIES, SampleMaker
from synthgen.pipeline.recipe import Recipe
from synthgen.renderers.look.check import find_fault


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


class BlackStyles:
    def __len__(self):
        return 1

    def image(self, index):
        return np.zeros((64, 64, 3), np.uint8)


def test_when_no_style_will_do_the_sample_is_painted_on_plain_paper(text):
    maker = SampleMaker(replace(maker_of(text=text).recipe, styles=BlackStyles()))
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
