import os

import pytest

from synthgen.renderers.atomic import temporary_of, write_atomically


def test_a_write_replaces_the_file_and_what_a_killed_write_left(tmp_path):
    file = tmp_path / "model.json"
    file.write_bytes(b"old")
    temporary_of(file).write_bytes(b"half of a longer one")
    write_atomically(file, b"new")
    assert file.read_bytes() == b"new" and list(tmp_path.iterdir()) == [file]


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("No space left on device")

    file = tmp_path / "model.json"
    file.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        write_atomically(file, b"new")
    assert file.read_bytes() == b"old" and list(tmp_path.iterdir()) == [file]
