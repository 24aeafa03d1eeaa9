"""From whatever a caller has, to the files or the lines of tokens that the library reads."""

from __future__ import annotations

import csv
import errno
import itertools
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from w2v import _core
from w2v._errors import UsageError

_FOR_FILES = ("corpus-format", "field", "session", "item", "encoding-errors")
_SPLIT_THEM = "give each sentence as a list of tokens: [s.split() for s in sentences]"


@dataclass
class Source:
    """Paths, or else lines."""

    paths: list[str] = field(default_factory=list)
    lines: Iterable[object] = ()


def source_of(corpus: Any, settings: _core.Options, folder: Path) -> Source:
    """Texts and events in memory are written to `folder`, so that they are read as files are."""
    if _is_columnar(corpus):
        return _from_columns(corpus, settings, folder)
    first, items = _peek([corpus] if _is_path(corpus) else corpus)
    if _is_path(first):
        return Source([_existing_path(item, alone=item is corpus) for item in items])
    if isinstance(first, Mapping):
        return _from_records(first, items, settings, folder)
    return _from_lines(items, settings)


def _from_lines(lines: Iterable[object], settings: _core.Options) -> Source:
    if settings.get("tokenize") != "whitespace" or settings.get("encoding"):
        raise UsageError("tokenize and encoding concern files; token lists are used as given")
    for name in _FOR_FILES:
        if settings.get(name) != _core.Options().get(name):
            keyword = name.replace("-", "_")
            raise UsageError(f"{keyword} concerns files; token lists are used as given")
    return Source(lines=lines)


def _wanted_columns(settings: _core.Options, present: Iterable[object]) -> list[str]:
    """Those of the events, or the one of the text."""
    names = [name for key in ("session", "item", "time") if (name := settings.get(key))]
    names = names or [settings.get("field")]
    present = list(present)
    if missing := [name for name in names if name not in present]:
        fault = f"has no {missing[0]!r}" if missing[0] else "has named columns"
        raise UsageError(
            f"the corpus {fault}; name its text with field=, or its events with session= and "
            f"item=, among {', '.join(map(repr, present[:20]))}"
        )
    return names


def _from_records(
    first: Mapping[Any, Any], records: Iterator[Any], settings: _core.Options, folder: Path
) -> Source:
    names = _wanted_columns(settings, first)
    if len(names) > 1:
        with (folder / "events").open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(names)
            writer.writerows([record.get(name) for name in names] for record in records)
        return Source([file.name])
    values = (record.get(names[0]) for record in records)
    if first[names[0]] is not None and not isinstance(first[names[0]], str):
        settings.set("field", b"")
        return _from_lines((value for value in values if value is not None), settings)
    with (folder / "records").open("w", encoding="utf-8") as file:
        file.writelines(json.dumps({names[0]: value}) + "\n" for value in values)
    return Source([file.name])


def _is_columnar(corpus: Any) -> bool:
    """A pandas column of Python's own lists, or of paths, is an iterable like any other."""
    if type(corpus).__module__.startswith("pandas") and corpus.ndim == 1:
        first = next(iter(corpus), None)
        return isinstance(first, str) and not os.path.exists(first[:4096])
    return any(hasattr(corpus, f"__arrow_c_{kind}__") for kind in ("stream", "array"))


def _from_columns(corpus: Any, settings: _core.Options, folder: Path) -> Source:
    try:
        import pyarrow as pa  # type: ignore[import-untyped]
        import pyarrow.csv  # type: ignore[import-untyped]
    except ImportError as error:
        raise ImportError("a data frame needs pyarrow; run: pip install pyarrow") from error

    if hasattr(corpus, "columns") or hasattr(corpus, "schema"):
        is_frame = hasattr(corpus, "columns") and not hasattr(corpus, "column_names")
        present = corpus.columns if is_frame else corpus.schema.names
        names = _wanted_columns(settings, present)
        table = pa.table(corpus[names] if is_frame else corpus).select(names)
    else:
        table = pa.table({"text": pa.chunked_array(corpus)})
        settings.set("field", b"text")

    if table.num_columns == 1 and hasattr(table.column(0).type, "value_field"):  # any list
        settings.set("field", b"")
        return _from_lines(_coded_lines(table.column(0)), settings)
    settings.set("corpus-format", b"csv" if table.num_columns == 1 else b"events")
    for i, column in enumerate(table.columns):
        if column.type == pa.string_view() or pa.types.is_dictionary(column.type):
            table = table.set_column(i, table.column_names[i], column.cast(pa.large_string()))
    pyarrow.csv.write_csv(table, folder / "table")
    return Source([str(folder / "table")])


def _coded_lines(column: Any) -> Iterator[_core.CodedLines]:
    import pyarrow as pa

    for chunk in column.chunks:
        for start in range(0, len(chunk), 1 << 16):
            lines = chunk.slice(start, 1 << 16)
            coded = lines.flatten().cast(pa.large_string()).dictionary_encode()
            codes = coded.indices.fill_null(-1).to_numpy()
            lengths = lines.value_lengths().fill_null(0).to_numpy()
            yield _core.coded_lines(coded.dictionary.to_pylist(), codes, lengths)


def _peek(corpus: Any) -> tuple[object, Iterator[object]]:
    """The first item, and all of the items."""
    try:
        items = iter(corpus)
    except TypeError as error:
        raise TypeError(
            "the corpus must be a path, a list of paths or an iterable of token lists, "
            f"not {type(corpus).__name__}"
        ) from error
    for first in items:
        return first, itertools.chain([first], items)
    raise UsageError("the corpus is empty; if it is a generator, it may have been used up")


def _is_path(item: object) -> bool:
    return isinstance(item, str | bytes | os.PathLike)


def _existing_path(item: Any, alone: bool) -> str:
    if not _is_path(item):
        raise TypeError(f"the corpus mixes strings or paths with {type(item).__name__}")
    path = os.fsdecode(item)
    if path == "-" or os.path.exists(path):
        return path
    if alone or isinstance(item, os.PathLike):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
    if any(map(str.isspace, path)):
        raise TypeError(
            f"the corpus holds the string {path[:60]!r}, which is no file; {_SPLIT_THEM}"
        )
    raise FileNotFoundError(
        errno.ENOENT, f"No such file (if this is text, {_SPLIT_THEM})", path[:200]
    )
