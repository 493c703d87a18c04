import json
import random
import shutil

import psutil
import pytest
from jobs import contents

from synthgen.configs.errors import UserError
from synthgen.pipeline.plan import Plan, Shard, Span
from synthgen.pipeline.sample import Sample
from synthgen.pipeline.storage.chunks import Chunks, to_table
from synthgen.pipeline.storage.folder import DatasetFolder
from synthgen.pipeline.storage.receipts import DatasetSpec
from synthgen.pipeline.storage.shards import commit_shard
from synthgen.pipeline.storage.spec import check_folder, update_spec, write_spec
from synthgen.pipeline.storage.verify import shard_fault, verify_dataset

SPEC = DatasetSpec(n=1200, shard_size=5000, identity={"seed": 0, "model": "a" * 64})


def sample(index, size):
    jpeg = random.Random(index).randbytes(size + index % 1000) + b"\0"
    return Sample(index, f"第{index}行", jpeg, 100, 32, "writer", "ink", "style", None, {}, (), False)


def begun(path, spec=SPEC):
    folder = DatasetFolder(str(path))
    write_spec(folder, spec)
    return folder


def write_chunks(folder, spans, size=300, spec=SPEC):
    for span in spans:
        table = to_table([sample(index, size) for index in range(*span)])
        Chunks(folder.store, spec.fingerprint).write(Span(*span), table)


def commit(folder, stop):
    commit_shard(folder, Shard(0, Span(0, stop)), SPEC.fingerprint)
    return shard_fault(folder, Shard(0, Span(0, stop)), SPEC.fingerprint)


def test_a_shards_bytes_do_not_depend_on_its_chunks(tmp_path):
    for name, spans in (("a", [(0, 1200)]), ("b", [(0, 7), (0, 510), (3, 9), (400, 1001), (1001, 1200)])):
        folder = begun(tmp_path / name)
        write_chunks(folder, spans)
        assert commit(folder, 1200) is None
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


@pytest.mark.parametrize(("count", "overhead"), [(10, 1.5), (1200, 1.25)])
def test_a_shard_is_about_the_size_of_its_samples(tmp_path, count, overhead):
    folder = begun(tmp_path)
    write_chunks(folder, [(0, count)], size=14_000)
    commit(folder, count)
    assert 14_000 * count < (tmp_path / "lmdb/shard-00000/data.mdb").stat().st_size < overhead * 14_500 * count


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data[:900] + b"rot" + data[903:]])
def test_a_damaged_chunk_is_dropped_and_never_published(tmp_path, damage):
    folder = begun(tmp_path)
    write_chunks(folder, [(0, 10), (10, 20)])
    file = max(tmp_path.glob("work/chunk-*"))
    file.write_bytes(damage(file.read_bytes()))
    assert commit(folder, 20) == "missing (no receipt)"
    assert Chunks(folder.store, SPEC.fingerprint).spans() == [(0, 10)] and not (tmp_path / "lmdb").exists()


def test_a_straggler_cannot_shorten_a_shard(tmp_path):
    folder = begun(tmp_path)
    write_chunks(folder, [(0, 20)])
    commit(folder, 20)
    before = contents(tmp_path)
    write_chunks(folder, [(0, 10)])
    commit(folder, 10)
    assert contents(tmp_path) == before


def test_a_straggler_cannot_publish_into_another_job(tmp_path):
    other = SPEC.model_copy(update={"identity": {"seed": 1}})
    folder = begun(tmp_path, other)
    write_chunks(folder, [(0, 10)])
    assert Chunks(folder.store, other.fingerprint).spans() == []
    commit(folder, 10)
    assert not (tmp_path / "lmdb").exists()


def test_other_settings_are_named_before_any_shard_exists(tmp_path):
    other = DatasetSpec(n=5, shard_size=7, identity={"seed": 0, "model": "b" * 64})
    with pytest.raises(
        UserError, match=r": model \(a+\.\.\. there, b+\.\.\. here\); shard_size \(5000 there, 7 here\)"
    ):
        write_spec(begun(tmp_path), other)


def test_n_may_shrink_only_to_what_the_folder_holds(tmp_path):
    folder = begun(tmp_path)
    write_chunks(folder, [(0, 20)])
    commit(folder, 20)
    fewer = SPEC.model_copy(update={"n": 20})
    update_spec(folder, write_spec(folder, fewer), fewer)
    assert folder.plan(folder.spec()) == Plan(20, 5000)
    with pytest.raises(UserError, match=r"--n 19 is less than .* \(20 samples\)"):
        check_folder(folder, SPEC.model_copy(update={"n": 19}))


@pytest.mark.parametrize("path", ["notes.txt", "lmdb/shard-00000/data.mdb", "work/thesis.tex", "work", "manifest.json"])
def test_someone_elses_folder_is_refused(tmp_path, path):
    (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / path).write_text("mine")
    with pytest.raises(UserError, match="did not write"):
        check_folder(DatasetFolder(str(tmp_path)), SPEC)


def test_litter_is_not_someone_elses_and_sweeping_spares_the_users_files(tmp_path):
    (tmp_path / ".DS_Store").touch()
    (tmp_path / "work/staging-1f").mkdir(parents=True)
    folder = DatasetFolder(str(tmp_path))
    assert check_folder(folder, SPEC) is None
    (tmp_path / "work/notes.txt").touch()
    folder.clean_work_folder()
    assert set(contents(tmp_path)) == {".DS_Store", "work", "work/notes.txt"}


@pytest.mark.parametrize("name", ["manifest.json", "receipts/job.json"])
def test_a_newer_format_is_refused(copy, name):
    folder = DatasetFolder(str(copy))
    spec = folder.spec()
    (copy / name).write_text(json.dumps({"format_version": 2}))
    for attempt in (folder.require_spec, lambda: check_folder(folder, spec)):
        with pytest.raises(UserError, match="format version 2"):
            attempt()


def test_verify_holds_receipts_and_strays_to_account(copy):
    (copy / "receipts/shard-00001.json").write_text("{")
    shutil.copy(copy / "receipts/shard-00000.json", copy / "receipts/shard-00002.json")
    (copy / "receipts/shard-00004.json").unlink()
    (copy / "lmdb/preview").mkdir()
    (copy / "lmdb/shard-00003/lock.mdb").touch()
    folder = DatasetFolder(str(copy))
    named = [fault.partition(":")[0] for fault in verify_dataset(folder, folder.spec()).faults]
    assert named == ["shard-00001", "shard-00002", "shard-00004", "lmdb/preview"]


def test_fifty_thousand_samples_need_no_more_memory_than_five_thousand(tmp_path):
    spec = SPEC.model_copy(update={"n": 50_000})
    folder, sizes = begun(tmp_path, spec), []
    for shard in Plan(spec.n, spec.shard_size).shards():
        write_chunks(folder, [(start, start + 250) for start in range(*shard.span, 250)], size=2000)
        commit_shard(folder, shard, spec.fingerprint)
        sizes.append(psutil.Process().memory_info().rss)
    assert len(list(tmp_path.glob("lmdb/*"))) == 10
    assert sizes[-1] - sizes[0] < 30e6  # The later samples' images alone are 110 MB.
