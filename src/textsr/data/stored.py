"""Images of a data set, which are files or entries of an LMDB database."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import lmdb
from PIL import Image

from textsr.errors import InputError
from textsr.io.images import load_image


@dataclass(frozen=True, slots=True)
class Entry:
    """One value of an LMDB database."""

    database: Path
    key: str

    def read(self) -> bytes:
        try:
            with _environment(self.database.resolve()).begin() as transaction:
                value = transaction.get(self.key.encode())
        except lmdb.Error as error:
            raise InputError(f"{self.database}: {error}") from error
        if value is None:
            raise InputError(f"{self.database}: has no entry {self.key}")
        return bytes(value)


StoredImage = Path | Entry


def is_database(folder: Path) -> bool:
    return (folder / "data.mdb").is_file()


def open_image(stored: StoredImage) -> Image.Image:
    if isinstance(stored, Path):
        return load_image(stored)
    content = stored.read()
    try:
        return load_image(content)
    except InputError as error:
        raise InputError(f"{stored.database}, entry {stored.key}: {error}") from error


@cache
def _environment(folder: Path) -> lmdb.Environment:
    # Without a lock file it opens in a read-only folder, and forked loader workers can share it.
    return lmdb.open(str(folder), readonly=True, lock=False, readahead=False)
