import os
import pickle
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from style_photos import put, zipped

from synthgen.configs.errors import UserError
from synthgen.renderers import cache, files
from synthgen.renderers.cache import cache_folder, cached, content_digest
from synthgen.renderers.files import walk


def members_of(path):
    return walk(path, [".pot"], Counter())


def test_walk_reads_folders_and_zips_without_litter(tmp_path):
    for name in ("b/手写 [1].POT", "a.pot", "._a.pot", "__MACOSX/a.pot", "notes.txt"):
        put(tmp_path / "ink" / name, name.encode())
    put(tmp_path / "all/z.pot", b"z.pot")
    zipped(tmp_path / "ink", tmp_path / "all/Set.ZIP")
    (tmp_path / "all/loop").symlink_to(tmp_path / "all")
    skips = Counter()
    members = pickle.loads(pickle.dumps(walk(tmp_path / "all", [".pot"], skips)))
    assert [member.name for member in members] == ["Set.ZIP/ink/a.pot", "Set.ZIP/ink/b/手写 [1].POT", "z.pot"]
    assert [member.read().decode() for member in members] == ["a.pot", "b/手写 [1].POT", "z.pot"]
    assert members[0].read_range(2, 10**12) == members[2].read_range(2, 10**12) == b"pot"
    assert skips == {"hidden or system file": 2, "other file type": 1}


@pytest.mark.parametrize(("encoding", "name"), [("utf-8", "手写.pot"), ("gbk", "\\xca\\xd6\u0434.pot")])
def test_zip_names_without_the_utf8_flag(tmp_path, encoding, name):
    raw = "手写".encode(encoding)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("x" * len(raw) + ".pot", b"ink")
    put(tmp_path / "a.zip", (tmp_path / "a.zip").read_bytes().replace(b"x" * len(raw), raw))
    (member,) = members_of(tmp_path / "a.zip")
    assert (member.name, member.read()) == (f"a.zip/{name}", b"ink")


def test_broken_and_oversized_archives_are_refused_by_name(tmp_path, monkeypatch):
    archive = zipped(put(tmp_path / "ink/a.pot", bytes(100)).parent, tmp_path / "a.zip")
    with pytest.raises(UserError, match=r"cut\.zip is not a whole zip"):
        members_of(put(tmp_path / "cut.zip", archive.read_bytes()[:-30]))
    monkeypatch.setattr(files, "MAX_MEMBER_BYTES", 99)
    with pytest.raises(UserError, match=r"a\.pot unpacks to over"):
        members_of(archive)
    monkeypatch.setattr(files, "MAX_ARCHIVE_MEMBERS", 0)
    with pytest.raises(UserError, match="over 0 members"):
        members_of(archive)


def test_digest_follows_contents_and_reads_them_once(tmp_path, monkeypatch):
    file = put(tmp_path / "ink/a.pot", b"one")
    first = content_digest(members_of(file))
    assert content_digest(members_of(zipped(file.parent, tmp_path / "a.zip"))) == first
    with monkeypatch.context() as patch:
        patch.setattr(cache, "member_digest", lambda member: pytest.fail("read again"))
        assert content_digest(members_of(file)) == first
    os.utime(put(file, b"two"), (1, 1))
    assert content_digest(members_of(file)) != first


def test_a_folder_is_built_once_and_a_failure_leaves_none():
    def fail(folder):
        put(folder / "half", b"")
        raise UserError("no")

    with pytest.raises(UserError):
        cached("trial", "key", fail)
    assert not any(path.is_dir() for path in (cache_folder() / "trial").iterdir())
    builds = []
    with ThreadPoolExecutor(4) as pool:
        folders = set(pool.map(lambda _: cached("trial", "key", builds.append), range(4)))
    assert len(builds) == len(folders) == 1


def test_an_unwritable_cache_names_the_fix(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTHGEN_CACHE", str(put(tmp_path / "file", b"")))
    with pytest.raises(UserError, match="SYNTHGEN_CACHE"):
        cached("trial", "key", print)
