"""Training and counting."""

from __future__ import annotations

import inspect
import operator
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from w2v import _core, _options
from w2v._corpus import Source, source_of
from w2v._errors import SCRATCH_PREFIX, UsageError
from w2v._listener import Listener
from w2v._model import Model
from w2v._option_types import Options
from w2v._results import Report

if TYPE_CHECKING:
    from typing_extensions import Unpack


def train(
    corpus: object = None,
    *,
    callback: Callable[[Report], object] | None = None,
    progress: bool | None = None,
    padding: int | None = None,
    **options: Unpack[Options],
) -> Model:
    """Trains word vectors: by default skip-gram, with negative sampling.

    `corpus` is a path, a list of paths, any iterable of token lists or of dicts, a matrix of ids,
    or a column or table of pandas, Polars or Arrow. It is read once, so a generator works.
    `padding` is an id to leave out. `callback` is given each Report. `progress` shows a progress
    bar, by default only in a terminal or a notebook.

    Other threads run meanwhile. If `callback` raises StopTraining, the model is returned as it is.
    Ctrl-C, or any other exception, stops training; with `output` set, a checkpoint is saved first,
    and `resume=True` goes on from it.

    The options are the flags of `w2v train`, and `init` may also be a Model:
    """
    if callback is not None and not callable(callback):
        raise TypeError("callback must be a function that takes a Report")
    with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX) as folder:
        settings = _settings(dict(options), Path(folder))
        source = source_of(corpus, settings, Path(folder))
        padding = _padding_id(padding, source)
        with Listener(progress, callback) as listener:
            if source.paths:
                return Model(_core.train_on_paths(source.paths, settings, listener))
            return Model(_core.train_on_lines(source.lines, padding, settings, listener))


def vocab(
    corpus: object, *, padding: int | None = None, **options: Unpack[Options]
) -> dict[str, int]:
    """The words of the corpus that `train` would train, commonest first, with their counts."""
    with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX) as folder:
        settings = _settings(dict(options), Path(folder))
        source = source_of(corpus, settings, Path(folder))
        padding = _padding_id(padding, source)
        with Listener() as listener:
            return _core.count_words(source.paths, source.lines, padding, settings, listener)


def _padding_id(padding: int | None, source: Source) -> int | None:
    if padding is not None and source.paths:
        raise UsageError(
            "padding concerns lists and matrices of ids; filter any other corpus first"
        )
    return None if padding is None else operator.index(padding)


def _settings(options: dict[str, Any], folder: Path) -> _core.Options:
    _options.check_names(options)
    if isinstance(model := options.get("init"), Model):
        options["init"] = folder / "model.w2v"
        model.save(options["init"])
    return _options.parse(options)


train.__doc__ = f"{inspect.getdoc(train)}\n\n{_options.describe()}"
