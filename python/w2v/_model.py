"""Word vectors: loading, saving, querying and scoring."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NoReturn

import numpy as np

from w2v import _core, _options
from w2v._errors import UsageError
from w2v._listener import Listener
from w2v._option_types import Options
from w2v._results import Evaluation, Neighbours, NextItemScore, StrPath, evaluation_from

if TYPE_CHECKING:
    from gensim.models import KeyedVectors  # type: ignore[import-untyped]
    from numpy.typing import NDArray
    from typing_extensions import Unpack

_TABLES = ("input", "output", "sum")  # as w2v::SaveOptions::Vectors


class Model:
    """Words and their vectors, from `train` or `load`. Immutable, so threads may share it."""

    def __init__(self, core: _core.Model) -> None:
        if not isinstance(core, _core.Model):
            raise TypeError("a Model comes from w2v.train or w2v.load")
        self._core = core

    @cached_property
    def words(self) -> list[str]:
        """The word of each row. A model trained without `init` has the commonest first."""
        return self._core.words()

    @cached_property
    def vectors(self) -> NDArray[np.float32]:
        """A read-only view with a row for each word. It keeps the model's memory alive."""
        return self._core.vectors()

    @property
    def output_vectors(self) -> NDArray[np.float32] | None:
        """The same for training's other table. None if the file had none."""
        return self._core.output_vectors()

    @property
    def counts(self) -> NDArray[np.uint64] | None:
        """How often each word was seen. None if the file did not say."""
        return self._core.counts()

    @property
    def dim(self) -> int:
        """The numbers in a vector."""
        return int(self.vectors.shape[1])

    @property
    def has_subwords(self) -> bool:
        """Whether it can make a vector for a word that it lacks, from character n-grams."""
        return self._core.has_subwords()

    @property
    def metadata(self) -> dict[str, str]:
        """The settings and history of training. Empty for vectors from other tools."""
        return self._core.metadata()

    def __len__(self) -> int:
        return len(self.vectors)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._core.has(_word(word))

    def __getitem__(self, words: str | Iterable[str]) -> NDArray[np.float32]:
        """A word's vector, or a row for each of several. With subwords, any word may have one."""
        if not isinstance(words, str):
            rows = [self[word] for word in _words(words)]
            return np.array(rows, np.float32).reshape(len(rows), self.dim)
        if self.has_subwords and words not in self:
            return np.array(self._core.vector_for(_word(words)), np.float32)
        vector: NDArray[np.float32] = self.vectors[self.index(words)]
        return vector

    def __repr__(self) -> str:
        return f"<w2v.Model: {len(self):,} words, dim {self.dim}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Model cannot be pickled; use model.save('NAME.w2v') and w2v.load")

    def index(self, word: str) -> int:
        """The word's row. Raises UnknownWord, a KeyError, with the closest spellings."""
        return self._core.index(_word(word))

    def join_phrases(self, words: Iterable[str]) -> list[str]:
        """A line of tokens as training saw it: ["new", "york"] may become ["new_york"]."""
        return self._core.join_phrases(_words(words))

    def most_similar(
        self,
        words: str | Iterable[str],
        k: int = 10,
        *,
        minus: str | Iterable[str] = (),
        against: Literal["input", "output"] = "input",
    ) -> Neighbours:
        """The `k` words nearest to a word, or to a sum of unit vectors, as (word, cosine).

        `against="output"` finds what goes together with it, rather than what is like it.
        """
        return self._searching(against).most_similar(_words(words), _words(minus), _count("k", k))

    def analogy(self, a: str, b: str, c: str, k: int = 10) -> Neighbours:
        """`a` is to `b` as `c` is to what? The best `k` answers, as (word, cosine)."""
        return self._core.analogy(_word(a), _word(b), _word(c), _count("k", k))

    def evaluate(
        self, path: StrPath, restrict: int = 300_000, *, columns: Sequence[int | str] = ()
    ) -> Evaluation:
        """Scores analogies or rated pairs by gensim's rules, on the `restrict` commonest words.

        `columns` are those of two words and a rating, or of four words: numbers from 1, or names.
        """
        os.stat(path)
        names = columns.split(",") if isinstance(columns, str) else list(map(str, columns))
        return evaluation_from(self._core.evaluate(path, names, _count("restrict", restrict)))

    def evaluate_next_item(
        self,
        path: StrPath,
        k: int = 10,
        *,
        against: Literal["input", "output"] = "input",
        **options: Unpack[Options],
    ) -> NextItemScore:
        """How often an item's `k` nearest hold the next one, in held-out sessions.

        The file has a session on each line, or is a table of events, with the options of `train`.
        """
        os.stat(path)
        _options.check_names(options)
        model, settings = self._searching(against), _options.parse(options)
        with Listener() as listener:
            score = model.evaluate_next_item(path, _count("k", k), settings, listener)
        return NextItemScore(*score)

    def save(
        self,
        path: StrPath,
        format: str | None = None,
        *,
        top: int = 0,
        normalize: bool = False,
        vectors: Literal["input", "output", "sum"] = "input",
    ) -> None:
        """Writes the model atomically, as `w2v export` does.

        The extension picks the format unless `format` names one. Only .w2v keeps everything.
        `top` keeps the commonest words, and `normalize` scales each to length 1.
        """
        if vectors not in _TABLES:
            raise UsageError(f"vectors must be input, output or sum, not {vectors!r}")
        rows, table = _count("top", top, least=0), _TABLES.index(vectors)
        with Listener() as listener:
            self._core.save(os.fspath(path), format, rows, bool(normalize), table, listener)

    def plot(
        self,
        path: StrPath,
        words: str | Iterable[str] = (),
        *,
        top: int = 500,
        neighbours: int = 20,
        seed: int = 1,
    ) -> None:
        """Writes a t-SNE map, .html or .svg, of the `top` rows or of `words` with neighbours."""
        sizes = _count("neighbours", neighbours, least=0), _count("seed", seed, least=0)
        self._core.plot(os.fspath(path), _count("top", top), _words(words), *sizes)

    def to_gensim(self) -> KeyedVectors:
        """A copy as gensim's KeyedVectors, which is what `Word2Vec(...).wv` is."""
        try:
            from gensim.models import KeyedVectors
        except ImportError as error:
            raise ImportError("to_gensim needs gensim; run: pip install gensim") from error
        result = KeyedVectors(self.dim)
        result.vectors = self.vectors.copy()
        result.index_to_key = self._core.words()
        result.key_to_index = {word: row for row, word in enumerate(result.index_to_key)}
        result.next_index = len(self)
        if self.counts is not None:
            result.expandos["count"] = self.counts.astype("int64")
        return result

    def _searching(self, table: str) -> _core.Model:
        if table not in ("input", "output"):
            raise UsageError(f"against must be input or output, not {table!r}")
        return self._core.against_output() if table == "output" else self._core


def load(
    path: StrPath, format: str | None = None, *, verify: bool = True, encoding: str | None = None
) -> Model:
    """Reads a model in any format that `save` writes, told by its content unless `format` is given.

    A .w2v file is mapped into memory. `verify=False` skips its checksum, which reads all of it.
    `encoding` is that of the words in a file from another tool, as iconv names it.
    """
    os.stat(path)
    with Listener() as listener:
        return Model(_core.load(path, format, bool(verify), encoding or "", listener))


def _word(word: object) -> str:
    if not isinstance(word, str):
        raise TypeError(f"a word is a string, not {type(word).__name__}")
    return word if word.isascii() else word.encode(errors="backslashreplace").decode()  # surrogates


def _words(words: object) -> list[str]:
    if isinstance(words, Iterable) and not isinstance(words, str | bytes):
        return [_word(word) for word in words]
    return [_word(words)]


def _count(name: str, value: int, least: int = 1) -> int:
    if operator.index(value) < least:
        raise UsageError(f"{name} must be {least} or more, not {value}")
    return min(operator.index(value), 2**63 - 1)
