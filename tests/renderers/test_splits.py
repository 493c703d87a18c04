"""The one rule by which test splits stay out of ink, styles and text."""

from collections import Counter

import pytest
from style_photos import put, zipped

from synthgen.renderers.files import walk
from synthgen.renderers.splits import TEST_COPY, TEST_FILE, without_test_splits

OUT = """test/a Test/a TESTING/a test_set/a CROHME_test/a TestEM2014/a testem2014/a testset_f/a testA/a test2017/a
test_v2/a test_images_2/a HWDB2.0Test(1)/a olhwdb1.1tstpot/a Competition13/a 测试集/a iam_train_test/test/a
test zh_gsd-ud-test test-00000-of-00001 rec_gt_test eng.test C001-P16 iamtest/a"""
IN = """latest/a contest/a testament/a attested train_test_split/train/a iam_train_test/a test3/a 測試/a
test_letter_07 test_of_a_new_fountain_pen/a protest_2019 competition_train/a"""


def source(root, *names):
    for name in names:
        put(root / f"{name}.txt", name.encode())
    return root


def kept(path):
    skips = Counter()
    members = without_test_splits(path, walk(path, [".txt"], Counter()), skips)
    return {member.read().decode() for member in members}, skips


@pytest.mark.parametrize("root", ["data", "iam_train_test", "ocr_test"])
@pytest.mark.parametrize("packed", [False, True])
def test_names_in_and_out(tmp_path, root, packed):
    folder = source(tmp_path / root, *OUT.split(), *(f"more/{name}" for name in IN.split()[:-1]), IN.split()[-1])
    names, skips = kept(zipped(folder, tmp_path / f"{root}.zip") if packed else folder)
    assert {name.removeprefix("more/") for name in names} == set(IN.split())
    assert skips == {TEST_FILE: len(OUT.split())}


@pytest.mark.parametrize(
    ("test", "train"),
    [
        ("test1/a", "train/a"),
        ("test_07", "train_07"),
        ("测试/a", "训练/a"),
        ("held_out/a", "train/a"),
        ("тест/a", "train/a"),
    ],
)
def test_doubtful_names_count_beside_a_training_split(tmp_path, test, train):
    assert kept(source(tmp_path, test, train)) == ({train}, {TEST_FILE: 1})


@pytest.mark.parametrize("named", ["CROHME_test", "CROHME_test/TestEM2014", "CROHME_test/TestEM2014/test.txt", "zip"])
def test_what_is_named_directly_is_used(tmp_path, named):
    folder = source(tmp_path, "CROHME_test/TestEM2014/test", "train/a") / "CROHME_test"
    path = zipped(folder, tmp_path / "CROHME_test.zip") if named == "zip" else tmp_path / named
    assert kept(path) == ({"CROHME_test/TestEM2014/test"}, {})


def test_a_project_named_test_keeps_its_test_folder_out(tmp_path):
    assert kept(source(tmp_path / "ocr_test", "photos/a", "test/a")) == ({"photos/a"}, {TEST_FILE: 1})


def test_copies_stay_out_until_they_differ(tmp_path):
    root = source(tmp_path / "data", "all/same size")
    zipped(source(tmp_path / "held", "nine thirteen"), root / "test.zip")
    put(root / "all/copy.txt", b"nine thirteen")
    assert kept(root) == ({"all/same size"}, {TEST_FILE: 1, TEST_COPY: 1})
    put(root / "all/copy.txt", b"nine fourteen")
    assert kept(root) == ({"all/same size", "nine fourteen"}, {TEST_FILE: 1})


@pytest.mark.parametrize(
    ("link", "target"),
    [("data/a", "data/test"), ("data/test", "data/part"), ("data/a", "far/test"), ("data/a.txt", "far/test/x.txt")],
)
def test_links_do_not_hide_a_test_split(tmp_path, link, target):
    source(tmp_path, "data/own", target.removesuffix("/x.txt") + "/x")
    (tmp_path / link).symlink_to(tmp_path / target)
    assert kept(tmp_path / "data")[0] == {"data/own"}
