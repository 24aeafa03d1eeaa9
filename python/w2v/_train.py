"""Training, from files or from lists of tokens."""

from __future__ import annotations

import errno
import inspect
import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from w2v import _core, _options
from w2v._errors import UsageError
from w2v._listener import Listener
from w2v._model import Model
from w2v._option_types import Options
from w2v._results import Report, StrPath

if TYPE_CHECKING:
    from typing_extensions import Unpack

_FOR_FILES = ("corpus-format", "field", "session", "item", "encoding-errors")
_SPLIT_THEM = "give each sentence as a list of tokens: [s.split() for s in sentences]"


def train(
    corpus: StrPath | Iterable[StrPath] | Iterable[Iterable[str]] | None = None,
    *,
    callback: Callable[[Report], object] | None = None,
    progress: bool | None = None,
    **options: Unpack[Options],
) -> Model:
    """Trains word vectors: by default skip-gram, with negative sampling.

    `corpus` is a path, a list of paths, or any iterable of token lists. It is read once, so a
    generator works. `callback` is given each Report. `progress` shows a progress bar, by default
    only in a terminal or a notebook.

    Other threads run meanwhile. Ctrl-C, or an exception from `callback`, stops training; with
    `output` set, a checkpoint is saved first, and `resume=True` goes on from it.

    The options are the flags of `w2v train`:
    """
    _options.check_names(options)
    settings = _options.parse(options)
    if callback is not None and not callable(callback):
        raise TypeError("callback must be a function that takes a Report")

    first, items = _peek([corpus] if _is_path(corpus) else corpus)
    with Listener(progress, callback) as listener:
        if _is_path(first):
            paths = [_existing_path(item, alone=item is corpus) for item in items]
            return Model(_core.train_on_paths(paths, settings, listener))
        if settings.get("tokenize") != "whitespace" or settings.get("encoding"):
            raise UsageError("tokenize and encoding concern files; token lists are used as given")
        for name in _FOR_FILES:
            if settings.get(name) != _core.Options().get(name):
                keyword = name.replace("-", "_")
                raise UsageError(f"{keyword} concerns files; token lists are used as given")
        return Model(_core.train_on_lines(items, settings, listener))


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


train.__doc__ = f"{inspect.getdoc(train)}\n\n{_options.describe()}"
