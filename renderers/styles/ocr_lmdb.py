"""The LMDB layout that OCR trainers share: encoded images under `image-000000001` and so on."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import Any

from synthgen.configs.errors import UserError
from synthgen.renderers.files import Member
from synthgen.renderers.styles.pictures import Picture

LMDB_FILE = "data.mdb"
IMAGE_KEY = b"image-"


@contextmanager
def reading(member: Member) -> Iterator[Any]:
    """A read transaction that writes nothing beside the user's file."""
    import lmdb  # Training on photos must not need it.

    if member.entry is not None:
        raise UserError(f"{member.location} is an LMDB inside an archive. Unzip it first.")
    if member.size == 0:
        raise UserError(f"{member.location} is empty. Copy it again.")
    try:
        with lmdb.open(str(member.file), subdir=False, readonly=True, lock=False) as database:
            # Touching a page past the file's end would kill the process with SIGBUS. `stat` reads only the header.
            whole = (database.info()["last_pgno"] + 1) * database.stat()["psize"]
            if member.size < whole:
                raise UserError(f"{member.location} is cut short: {member.size:,} of {whole:,} bytes. Copy it again.")
            with database.begin() as transaction:
                yield transaction
    except lmdb.Error as error:
        reason = str(error).removeprefix(f"{member.file}: ")
        raise UserError(f"{member.location} is not a readable LMDB ({reason}). Copy it again.") from None


def lmdb_pictures(member: Member) -> list[Picture]:
    with reading(member) as transaction:
        cursor = transaction.cursor()
        keys = cursor.iternext(values=False) if cursor.set_range(IMAGE_KEY) else ()
        images = list(takewhile(lambda key: key.startswith(IMAGE_KEY), keys))
    if not images:
        raise UserError(f"{member.location} holds no `image-000000001` keys, so it is not an OCR dataset.")
    folder = member.name[: member.name.rfind("/") + 1]
    return [Picture(member, folder + key.decode("utf-8", "backslashreplace"), "LMDB", key) for key in images]


def has_sizes(member: Member) -> bool:
    """Whether it holds each image's width and height, as synthgen's do."""
    with reading(member) as transaction:
        return transaction.get(b"wh-000000001") is not None


def lmdb_images(member: Member, pictures: Iterable[Picture]) -> Iterator[tuple[Picture, bytes]]:
    with reading(member) as transaction:
        for picture in pictures:
            yield picture, transaction.get(picture.key)
