"""Finished samples that wait in the work folder until their shard is whole."""

import re
from collections.abc import Iterator, Sequence
from io import BytesIO

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic_core import to_json

from synthgen.configs.privacy import public_member
from synthgen.pipeline.plan import Span
from synthgen.pipeline.sample import Sample
from synthgen.pipeline.storage.stores import WORK, FileStore

POINTS = pa.list_(pa.list_(pa.int32()))
SCHEMA = pa.schema(
    [
        ("index", pa.int64()),
        ("label", pa.string()),
        ("width", pa.int32()),
        ("height", pa.int32()),
        ("writer", pa.string()),
        ("ink_source", pa.string()),
        ("style_source", pa.string()),
        ("boxes", pa.list_(pa.list_(pa.int32()))),
        ("draws", pa.string()),
        ("rejections", pa.list_(pa.string())),
        ("painted", pa.bool_()),
        ("lines", pa.list_(pa.struct({"text": pa.string(), "polygon": POINTS, "baseline": POINTS}))),
        ("jpeg", pa.large_binary()),
    ]
)


class ChunkLostError(Exception):
    """A chunk is gone or unreadable, and must be made again."""


def to_table(samples: Sequence[Sample]) -> pa.Table:
    rows = [
        vars(sample)
        | {column: public_member(getattr(sample, column)) for column in ("writer", "ink_source", "style_source")}
        | {"draws": to_json(sample.draws)}
        for sample in samples
    ]
    return pa.Table.from_pylist(rows, SCHEMA)


class Chunks:
    """Names carry the fingerprint, so a leftover worker of another job cannot add its samples."""

    def __init__(self, store: FileStore, fingerprint: str) -> None:
        self.store = store
        self.prefix = f"chunk-{fingerprint[:16]}-"

    def _path(self, span: Span) -> str:
        return f"{WORK}/{self.prefix}{span.start}-{span.stop}.parquet"

    def spans(self) -> list[Span]:
        matches = (re.fullmatch(self.prefix + r"(\d+)-(\d+)\.parquet", name) for name in self.store.names(WORK))
        return sorted(Span(int(match[1]), int(match[2])) for match in matches if match)

    def write(self, span: Span, table: pa.Table) -> None:
        file = BytesIO()
        pq.write_table(
            table,
            file,
            compression="none",
            use_dictionary=False,
            write_statistics=False,
            write_page_checksum=True,
            write_batch_size=16,  # Small pages reuse one buffer.
            data_page_size=1 << 16,
        )
        self.store.put(self._path(span), file, replace=False)

    def read(self, whole: Span) -> Iterator[pa.Table]:
        """Each sample of `whole` once, in order."""
        reached = whole.start
        for span in self.spans():
            if span.start <= reached < min(span.stop, whole.stop):
                yield self._load(span).slice(reached - span.start, whole.stop - reached)
                reached = span.stop
        if reached < whole.stop:
            raise ChunkLostError

    def _load(self, span: Span) -> pa.Table:
        data = pa.BufferReader(self.store.read(self._path(span)) or b"")
        try:
            table = pq.ParquetFile(data, page_checksum_verification=True).read(use_threads=False)
            if table["index"].to_pylist() == list(range(*span)):
                return table.cast(SCHEMA)
        except (OSError, KeyError, ValueError, pa.ArrowException):
            pass
        self.store.remove(self._path(span))
        raise ChunkLostError

    def remove(self, whole: Span) -> None:
        for span in self.spans():
            if whole.start <= span.start and span.stop <= whole.stop:
                self.store.remove(self._path(span))
