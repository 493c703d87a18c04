import os
import pickle
import shutil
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
    assert skips == {"hidden or system file": 2, "other file type": 1, "looping link": 1}


def test_looping_links_are_counted_and_lead_nowhere(tmp_path):
    put(tmp_path / "beside/b.pot", b"b")
    root = put(tmp_path / "ink/deep/a.pot", b"a").parents[1]
    for name, target in {"self": "self", "x.pot": "y.pot", "y.pot": "x.pot", "up": "..", "deep/top": "../.."}.items():
        (root / name).symlink_to(target)
    skips = Counter()
    assert [member.name for member in walk(root, [".pot"], skips)] == ["deep/a.pot"]
    assert skips == {"broken link or special file": 3, "looping link": 2}


def legacy_zip(file, name):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("x" * len(name), b"ink")
    return put(file, file.read_bytes().replace(b"x" * len(name), name))


# The second byte of 運, 功 and 表 is a backslash in these encodings.
@pytest.mark.parametrize(
    ("encoding", "given", "name"),
    [
        ("utf-8", "gbk", "手写/一.pot"),
        ("gbk", "utf-8", "手写/運.pot"),
        ("big5", "big5", "手寫/功.pot"),
        ("cp932", "cp932", "手書き/表.pot"),
        ("cp437", "utf-8", "é/café.pot"),
    ],
)
def test_zip_names_without_the_utf8_flag(tmp_path, encoding, given, name):
    archive = legacy_zip(tmp_path / "a.zip", name.encode(encoding))
    (member,) = walk(archive, [".pot"], Counter(), given)
    assert (member.name, member.read()) == (f"a.zip/{name}", b"ink")
    assert [member.name.count("/") for member in members_of(archive)] == [2]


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
        patch.setattr(cache, "member_digest", lambda *_: pytest.fail("read again"))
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


@pytest.mark.parametrize("home", ["file", "loop", "x" * 300], ids=["a file", "a looping link", "unreadable"])
def test_an_unusable_home_names_the_fix(tmp_path, monkeypatch, home):
    put(tmp_path / "file", b"")
    (tmp_path / "loop").symlink_to("loop")
    monkeypatch.delenv("SYNTHGEN_CACHE")
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / home))
    with pytest.raises(UserError, match="SYNTHGEN_CACHE"):
        cached("trial", "key", print)


def garble(file):
    before = file.stat()
    file.write_bytes(file.read_bytes()[::-1])
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


DAMAGE = {
    "deleted": lambda file: file.unlink(),
    "emptied": lambda file: file.write_bytes(b""),
    "other JSON": lambda file: file.write_bytes(b'{"files": []}'),
    "garbled": garble,
    "folder deleted": lambda file: shutil.rmtree(file.parent),
    "folder become a file": lambda file: (shutil.rmtree(file.parent), file.parent.touch()),
}


@pytest.mark.parametrize("name", ["small", "deep/large", cache.CHECKSUMS])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_built_again(name, damage):
    contents = {"small": b"abc", "deep/large": b"a" + bytes(cache.ALWAYS_CHECKED)}
    builds = []

    def build(folder):
        builds.append([put(folder / file, data) for file, data in contents.items()])

    DAMAGE[damage](cached("trial", name + damage, build) / name)
    folder = cached("trial", name + damage, build)
    assert len(builds) == 2
    assert all((folder / file).read_bytes() == data for file, data in contents.items())


def test_a_warm_start_reads_no_large_file_and_a_copied_cache_is_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTHGEN_CACHE", str(tmp_path / "one"))
    put(cached("trial", "key", lambda folder: put(folder / "a", bytes(cache.ALWAYS_CHECKED + 1))) / ".DS_Store", b"")
    monkeypatch.setenv("SYNTHGEN_CACHE", str(shutil.copytree(tmp_path / "one", tmp_path / "two")))
    cached("trial", "key", lambda _: pytest.fail("built again"))
    monkeypatch.setattr(cache, "checksum", lambda _: pytest.fail("read again"))
    cached("trial", "key", lambda _: pytest.fail("built again"))
