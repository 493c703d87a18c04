"""Label lists as trainers and labelling tools write them."""

import json
from collections import Counter

import cv2
import pytest
from style_photos import bank_of, difference, each, encoded, line_photo, page_photo, put, zipped

from synthgen.configs.errors import UserError
from synthgen.renderers.skips import Skips
from synthgen.renderers.styles.sources import find_pictures

IAM = "# a comment\nb02-104u-00 ok 150 10 0 0 400 64 one|line\nb02-104u-01 err 150 10 0 0 400 64 two"


@pytest.mark.parametrize(
    ("name", "rows", "images"),
    [
        ("label.txt", "0.jpg one line\n1.jpg two", "imgs/{}.jpg"),
        ("train_label.txt", "0.jpg one line\n1.jpg two", "train_crops/{}.jpg"),
        ("rec/gt.txt", "D:\\ocr\\rec\\own\\0.jpg\tone line\r\nD:\\ocr\\rec\\own\\1.jpg\ttwo", "rec/own/{}.jpg"),
        ("gt.txt", "/home/ann/ocr/own/0.jpg\tone line\n/home/ann/ocr/own/1.jpg\ttwo", "own/{}.jpg"),
        ("ascii/lines.txt", IAM, "lines/b02/b02-104u/b02-104u-0{}.png"),
        ("lines.txt", IAM, "lines/b02-104u-0{}.JPG"),
    ],
)
def test_layouts(tmp_path, name, rows, images):
    files = [put(tmp_path / images.format(number), line_photo(number)) for number in range(3)]
    put(tmp_path / "other/0.jpg", line_photo(9))
    pictures = find_pictures(put(tmp_path / name, rows.encode()), "utf-8", skips := Skips())
    assert [picture.member.file.resolve() for picture in pictures] == files[:2]
    assert ([picture.texts for picture in pictures], skips.counts) == ([("one line",), ("two",)], Counter())


def test_a_list_that_fits_two_folders_is_refused(tmp_path):
    put(tmp_path / "a/0.png", line_photo(0)), put(tmp_path / "b/0.png", line_photo(1))
    with pytest.raises(UserError, match="could be those of a/ or b/"):
        bank_of(put(tmp_path / "gt.txt", b"0.png x"))


@pytest.mark.parametrize(("saved_as", "given"), [("utf-16", "utf-8"), ("gbk", "gbk"), ("big5", "big5")])
def test_encodings(tmp_path, saved_as, given):
    put(tmp_path / "功.png", line_photo())
    bank = bank_of(put(tmp_path / "gt.txt", "功.png\t成功".encode(saved_as)), encoding=given)
    assert bank.digest == bank_of(put(tmp_path / "plain.txt", "功.png\t成功".encode())).digest


def boxed(path, *outlines):
    return f"{path}\t{json.dumps([{'transcription': 'a.png', 'points': points} for points in outlines])}\n".encode()


OUTLINES = {
    "clockwise": [[50, 170], [450, 170], [450, 218], [50, 218]],
    "drawn from the other end": [[450, 218], [450, 170], [50, 170], [50, 218]],
    "polygon": [[50, 170], [250, 170], [450, 170], [450, 218], [250, 218], [50, 218]],
    "two corners": [[50, 170], [450, 218]],
}


@pytest.mark.parametrize("outline", OUTLINES)
@pytest.mark.parametrize("way", ["forms/Label.txt", "forms", ".", "zip"])
def test_ppocrlabels_boxes_are_the_only_lines(tmp_path, way, outline):
    root = tmp_path / "work"
    put(root / "forms/page.png", page_photo())
    put(root / "forms/crop_img/page_crop_0.jpg", encoded(line_photo(), "JPEG"))
    put(root / "forms/Label.txt", boxed("named before/page.png", OUTLINES[outline], [[1, 2]]))
    bank = bank_of(zipped(root, tmp_path / "a.zip") if way == "zip" else root / way)
    assert (len(bank), bank.skips["box without four corners"]) == (1, 1)
    assert difference(cv2.resize(bank.image(0), (400, 48)), line_photo(170, size=(48, 400))) < 5


def test_a_detection_test_list_keeps_its_pages_and_their_crops_out(tmp_path):
    for seed, split in enumerate(["train", "test"]):
        put(tmp_path / f"pages/p{seed}.png", page_photo(seed))
        put(tmp_path / f"det_{split}_label.txt", boxed(f"pages/p{seed}.png", OUTLINES["clockwise"]))
    put(tmp_path / "crop_img/p1_crop_0.png", line_photo())
    bank = bank_of(tmp_path)
    assert (each(bank.name), bank.skips) == (["pages/p0.png#0"], {"test split": 2})


MARKING_LISTS = {
    "splits.csv": "file,Split,text\nimg/a1.png,train,test\nimg/b1.png,test,y\n",
    "rows.jsonl": '{"path": "img/a1.png", "split": "train"}\n{"path": "img/b1.png", "split": "test"}\n',
    "splits.json": '{"train": ["img/a1.png"], "test": ["img/b1.png"]}',
    "sets/test.txt": "b1\n",
}


@pytest.mark.parametrize("name", MARKING_LISTS)
def test_images_that_a_list_marks_as_tests_stay_out(tmp_path, name):
    root = tmp_path / "data"
    for seed, stem in enumerate(["a1", "b1"]):
        put(root / f"img/{stem}.png", line_photo(seed))
    listing = put(root / name, MARKING_LISTS[name].encode())
    for path in (root, listing) if listing.suffix != ".txt" else (root,):
        pictures = find_pictures(path, "utf-8", skips := Skips())
        assert [picture.name for picture in pictures] == ["img/a1.png"]
        assert skips.names["test split"] == ["img/b1.png"]


def test_mmocrs_json_is_a_label_list(tmp_path):
    for seed, stem in enumerate("abc"):
        put(tmp_path / f"imgs/{stem}.png", line_photo(seed))
    train = put(tmp_path / "textrecog_train.json", b'{"data_list": [{"img_path": "a.png"}, {"img_path": "b.png"}]}')
    put(tmp_path / "textrecog_test.json", b'{"data_list": [{"img_path": "b.png"}]}')
    assert [picture.name for picture in find_pictures(train, "utf-8", Skips())] == ["a.png"]
