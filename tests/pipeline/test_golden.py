"""Samples may change only with the generator's version."""

import golden
import pytest

from synthgen.renderers.compositing.camera import Camera

ADVICE = "Run `make golden`. If this generator version has been released, raise GENERATOR_VERSION first."
ELSEWHERE = {"libraries": {}, "cpu": "another"}


@pytest.mark.parametrize("case", golden.CASES)
def test_samples_are_those_recorded_for_this_generator_version(case):
    assert golden.RECORD.exists(), ADVICE
    header, rows = golden.read_record()
    recorded = [row for row in rows if row["case"] == case]
    assert recorded, ADVICE
    assert not golden.differences(recorded, golden.measure(case), header["environment"], golden.environment()), ADVICE


@pytest.mark.parametrize(
    ("change", "found"),
    [
        (lambda image: image - (image > 0), "brightness"),
        (lambda image: image[:, [0, *range(image.shape[1] - 1)]], "pixels"),
    ],
)
def test_one_grey_level_or_one_column_is_noticed_with_any_cpu_and_libraries(change, found, monkeypatch):
    before, encode = golden.measure("paint"), Camera.encode
    monkeypatch.setattr(Camera, "encode", lambda camera, image: encode(camera, change(image)))
    assert found in " ".join(golden.differences(before, golden.measure("paint"), ELSEWHERE, golden.environment()))


def test_a_record_is_rewritten_only_until_its_release(tmp_path, monkeypatch):
    monkeypatch.setattr(golden, "CASES", {"paint": golden.CASES["paint"]})
    record, changelog = tmp_path / "record.jsonl", tmp_path / "CHANGELOG.md"
    for count, heading in ((1, "Unreleased"), (2, "0.2.0 (unreleased)")):
        monkeypatch.setattr(golden, "SAMPLES", count)
        changelog.write_text(f"## {heading}\n\n## 0.1.0\n")
        golden.rewrite(record, changelog)
        assert len(golden.read_record(record)[1]) == count
    before = record.read_bytes()
    changelog.write_text("## Unreleased\n\n## 0.2.0\n\n## 0.1.0\n")
    with pytest.raises(SystemExit, match="Raise GENERATOR_VERSION"):
        golden.rewrite(record, changelog)
    assert record.read_bytes() == before
