"""Reading on many machines with Ray Data. This needs the `ray` extra."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from textsr.errors import InputError
from textsr.reader import Reader

_WORD = pa.struct(
    {
        "text": pa.string(),
        "confidence": pa.float32(),
        "polygon": pa.list_(pa.list_(pa.float32())),
        "line": pa.int32(),
        "block": pa.int32(),
    }
)
SCHEMA = pa.schema(
    {
        "path": pa.string(),
        "page": pa.int32(),
        "text": pa.string(),
        "angle": pa.float32(),
        "words": pa.list_(_WORD),
        "error": pa.string(),
    }
)


class ReadPages:
    """For `Dataset.map_batches`: from rows with a `path`, and perhaps the file's `bytes`, to a row for each page.

    A file or page that cannot be read gives a row with its `error` and no text.

    Args:
        reader: By default a `Reader()`. Each worker loads its own models.
        options: As for `Reader.iter_read`.
    """

    def __init__(self, reader: Reader | None = None, **options: Any) -> None:
        self.reader, self.options = reader or Reader(), options

    def __call__(self, batch: Mapping[str, Sequence[Any]]) -> pa.Table:
        paths = [str(path) for path in batch["path"]]
        sources: Sequence[str | bytes] = list(map(bytes, batch["bytes"])) if "bytes" in batch else paths
        rows = [row | {"path": path} for path, source in zip(paths, sources, strict=True) for row in self._rows(source)]
        return pa.Table.from_pylist(rows, SCHEMA)

    def _rows(self, source: str | bytes) -> Iterator[dict[str, Any]]:
        errors: list[InputError] = []
        for page in self.reader.iter_read(source, on_error=errors.append, **self.options):
            yield page.to_dict() | {"text": page.text}
        yield from ({"error": str(error).removeprefix("<bytes>").lstrip(":, ")} for error in errors)
