import json

import cv2
import numpy as np
import pytest
from style_photos import PAGE_ROWS, bank_of, line_photo, page_photo, put

from synthgen.renderers.styles.decode import decode
from synthgen.renderers.styles.line_finder import find_lines


def corners(quads):
    return np.float32(quads).reshape(-1, 4, 2)


def overlap(one, other):
    shared = cv2.intersectConvexConvex(one, other)[0]
    return shared / (cv2.contourArea(one) + cv2.contourArea(other) - shared)


@pytest.mark.parametrize(("degrees", "zoom"), [(0, 1), (12, 1), (-20, 3), (90, 1)])
def test_lines_are_found_on_a_ruled_page_on_a_table(degrees, zoom):
    page = page_photo()
    page[50::90] = (90, 90, 160)
    warp = cv2.getRotationMatrix2D((260, 210), degrees, zoom)
    warp[:, 2] += 350 * zoom - np.array([260, 210])
    quads = corners(find_lines(cv2.warpAffine(page, warp, (700 * zoom,) * 2, borderValue=(110, 60, 20))))
    level = cv2.transform(quads, cv2.invertAffineTransform(warp))
    assert sorted(level[..., 1].mean(axis=1)) == pytest.approx([top + 24 for top in PAGE_ROWS], abs=6)
    assert np.abs(level[:, 1, 0] - level[:, 0, 0]) == pytest.approx([400] * 3, abs=30)
    assert (np.ptp(level[..., 1], axis=1) < 52).all()


@pytest.mark.parametrize("shape", [(500, 500), (3000, 1), (1, 1)])
def test_noise_holds_no_lines(shape):
    assert find_lines(np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)) == ()


def test_pages_and_lines_are_told_apart_in_one_folder(tmp_path):
    put(tmp_path / "large line.png", line_photo(size=(300, 1200)))
    put(tmp_path / "page.png", page_photo())
    put(tmp_path / "strip.png", page_photo()[65:235])
    assert [len(bank_of(tmp_path, style_images=mode)) for mode in ("auto", "lines")] == [1 + 3 + 1, 3]
    assert len(bank_of(tmp_path / "strip.png", style_images="pages")) == 2


def test_recall_on_real_pages(real_data):
    release = real_data / "hccdoc-sample/release"
    subsets = json.loads((release / "hccdoc_train.json").read_bytes())["annotations"].values()
    matched = []
    for page in (page for pages in subsets for page in pages):
        found = corners(find_lines(decode((release / "image" / page["file_path"]).read_bytes())[0]))
        boxes = corners([line["point"] for line in page["gt"]])
        matched += [max(overlap(box, quad) for quad in found) > 0.5 for box in boxes]
        assert len(found) <= len(boxes) + 2
    print(f"recall: {sum(matched)} of {len(matched)}")
    assert np.mean(matched) >= 0.9


@pytest.mark.parametrize(("name", "lines"), [("breta-test1.jpg", 4), ("breta-test3.jpg", 27)])
def test_real_phone_photos(real_data, name, lines):
    assert len(bank_of(real_data / "pages-open" / name)) == lines
