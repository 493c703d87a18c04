import os

import pytest
from jobs import contents

from synthgen import LineDataset
from synthgen.configs.errors import UserError
from synthgen.pipeline.handover.export import export_dataset
from synthgen.pipeline.storage.folder import DatasetFolder
from synthgen.pipeline.storage.lmdb_file import read_samples


@pytest.fixture(scope="module")
def samples(reference):
    return [sample for file in sorted(reference.out.glob("lmdb/*/data.mdb")) for sample in read_samples(file)]


def test_one_merged_lmdb(cli, reference, samples, tmp_path):
    assert cli("export", reference.out, "--out", tmp_path / "merged", "--format", "lmdb").returncode == 0
    assert list(read_samples(tmp_path / "merged/data.mdb")) == samples
    assert set(contents(tmp_path)) == {"merged", "merged/data.mdb", "merged/charset.txt"}


def test_images_with_a_list(cli, reference, samples, tmp_path):
    assert cli("export", reference.out, "--out", tmp_path, "--format", "images").returncode == 0
    entries = [line.split("\t") for line in (tmp_path / "labels.txt").read_text(encoding="utf-8").splitlines()]
    assert [((tmp_path / path).read_bytes(), label) for path, label in entries] == [sample[:2] for sample in samples]


def test_export_overwrites_nothing_and_plants_no_shard(copy):
    before = contents(copy)
    for out, message in (("samples", "already exists"), ("charset.txt", "already exists"), ("lmdb/all", "as a shard")):
        with pytest.raises(UserError, match=message):
            export_dataset(DatasetFolder(str(copy)), copy / out, as_lmdb=True)
    assert contents(copy) == before


def test_readers_refuse_a_truncated_shard_instead_of_crashing(copy, tmp_path):
    os.truncate(copy / "lmdb/shard-00001/data.mdb", 16384)
    for read in (lambda: LineDataset(copy), lambda: export_dataset(DatasetFolder(str(copy)), tmp_path / "new", True)):
        with pytest.raises(UserError, match="shard-00001 is truncated"):
            read()
    assert not (tmp_path / "new").exists()


@pytest.mark.filterwarnings("ignore:This DataLoader will create")
def test_the_dataset_class_serves_forked_workers_after_the_parent_has_read(reference, samples):
    from torch.utils.data import DataLoader

    dataset, twin = LineDataset(reference.out, transform=lambda image: image.width), LineDataset(reference.out)
    image, label = twin[-1]
    assert (image.mode, label, image.width) == ("RGB", *samples[-1][1:3])
    expected = [[width, label] for _, label, width, _ in samples]
    assert list(map(list, dataset)) == expected
    assert list(DataLoader(dataset, batch_size=None, num_workers=2, multiprocessing_context="fork")) == expected
    assert twin[0][1] == samples[0][1]
    twin.close()
    assert next(read_samples(reference.out / "lmdb/shard-00000/data.mdb")) == samples[0]
