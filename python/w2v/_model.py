"""Word vectors: loading, saving, querying and scoring."""

from __future__ import annotations

import operator
import os
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from w2v import _answers, _core, _options
from w2v._errors import UsageError
from w2v._listener import Listener
from w2v._results import Evaluation, Neighbours, NextItemScore, StrPath, evaluation_from

if TYPE_CHECKING:
    from gensim.models import KeyedVectors  # type: ignore[import-untyped]
    from numpy.typing import ArrayLike, NDArray
    from typing_extensions import Unpack

    from w2v._option_types import Settings

Word = str | int  # an id stands for its digits


class Model:
    """Words and their vectors. Immutable, so threads may share it.

    It comes from `train` or `load`, or is `Model(words, vectors)` with a row for each word.
    """

    def __init__(
        self, words: Iterable[Word] | _core.Model, vectors: ArrayLike | None = None
    ) -> None:
        if isinstance(words, _core.Model):
            self._core = words
        elif vectors is None:
            raise TypeError("a Model comes from w2v.train, w2v.load or Model(words, vectors)")
        else:
            self._core = _core.Model.from_vectors(_words(words), _matrix(vectors))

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
        return _is_word(word) and self._core.has(_word(word))

    def __getitem__(self, words: Word | Iterable[Word]) -> NDArray[np.float32]:
        """A word's vector, or a row for each of several. With subwords, any word may have one."""
        if not _is_word(words):
            rows = [self[word] for word in _words(words)]
            return np.array(rows, np.float32).reshape(len(rows), self.dim)
        if self.has_subwords and words not in self:
            return np.array(self._core.vector_for(_word(words)), np.float32)
        vector: NDArray[np.float32] = self.vectors[self.index(_word(words))]
        return vector

    def __repr__(self) -> str:
        return f"<w2v.Model: {len(self):,} words, dim {self.dim}>"

    def __reduce__(self) -> tuple[Any, ...]:
        with tempfile.TemporaryDirectory() as folder:
            self.save(Path(folder, "model.w2v"))
            return _from_bytes, (Path(folder, "model.w2v").read_bytes(),)

    def index(self, word: Word) -> int:
        """The word's row. Raises UnknownWord, a KeyError, with the closest spellings."""
        return self._core.index(_word(word))

    def without(self, words: Word | Iterable[Word]) -> Model:
        """A copy with no trace of these words. It need not have them."""
        return Model(self._core.without(_words(words)))

    def similarity(self, a: Word | ArrayLike, b: Word | ArrayLike) -> float:
        """The cosine between two words or vectors."""
        return _core.similarity(self._vector(a), self._vector(b))

    def mean_vector(self, tokens: Iterable[Word], *, normalize: bool = True) -> NDArray[np.float32]:
        """The mean of the tokens' vectors, each of length 1 unless `normalize` is False.

        Phrases are joined first. Tokens with no vector are left out; with none left it is zeros.
        """
        if isinstance(tokens, str):
            raise TypeError("mean_vector takes a list of tokens, such as sentence.split()")
        return np.array(self._core.mean_vector(_words(tokens), bool(normalize)), np.float32)

    def neighbours(
        self,
        queries: Iterable[Word] | ArrayLike | None = None,
        k: int = 10,
        *,
        among: Iterable[Word] | None = None,
        against: Literal["input", "output"] = "input",
        device: str = "auto",
        threads: int = 0,
    ) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """The rows of the `k` nearest to each query, best first, and their cosines. It is exact.

        `queries` are words, a matrix of vectors, or by default all words. A word is never its own
        neighbour. `among` are the only words to search. If a query has fewer than `k` to find, all
        get that many.
        """
        if queries is None:
            matrix, own = self.vectors, np.arange(len(self))
        elif _is_vectors(queries):
            matrix, own = _matrix(np.atleast_2d(np.asarray(queries))), np.empty(0, np.int64)
        else:
            words = _words(queries)
            matrix = self[words]
            own = np.array([self.index(word) if word in self else -1 for word in words], np.int64)
        rows = np.array([] if among is None else [self.index(w) for w in _words(among)], np.int64)
        if among is not None and len(rows) == 0:
            raise UsageError("among has no word")
        settings = _options.parse({"device": device, "threads": threads})
        model = self._searching(against)
        with Listener() as listener:
            return model.neighbours(matrix, _count("k", k), rows, own, settings, listener)

    def join_phrases(self, words: Iterable[str]) -> list[str]:
        """A line of tokens as training saw it: ["new", "york"] may become ["new_york"]."""
        return self._core.join_phrases(_words(words))

    def most_similar(
        self,
        words: Word | Iterable[Word] | ArrayLike,
        k: int = 10,
        *,
        minus: Word | Iterable[Word] = (),
        against: Literal["input", "output"] = "input",
    ) -> Neighbours:
        """The `k` words nearest to a word or a vector, or to a sum of them, as (word, cosine).

        `against="output"` finds what goes together with it, rather than what is like it.
        """
        plus, less = _terms(words), _terms(minus)
        named = [[_word(term) for term in terms if not _is_vectors(term)] for terms in (plus, less)]
        given = [
            [self._vector(term).tolist() for term in terms if _is_vectors(term)]
            for terms in (plus, less)
        ]
        model = self._searching(against)
        return model.most_similar(named[0], named[1], given[0], given[1], _count("k", k))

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

    def next(
        self, session: Word | Iterable[Word], k: int = 10, *, only_new: bool = False
    ) -> Neighbours:
        """The `k` items likeliest to follow a session, as (item, logarithm of its chance).

        Its last item is never among them, and with `only_new` none of its items is. Unknown items
        are skipped. With none known it gives the commonest, and a warning.
        """
        return self._next([_words(session)], k, only_new)[0]

    def next_each(
        self, sessions: Iterable[Iterable[Word]], k: int = 10, *, only_new: bool = False
    ) -> list[Neighbours]:
        """The same for each of a list or column of sessions. It is far faster than a loop."""
        rows = _answers.rows_of(sessions, self._core, _core.Options())
        lines = (row.split() if isinstance(row, str) else row for row in rows)
        return self._next([[] if line is None else _words(line) for line in lines], k, only_new)

    def save_next(
        self, path: StrPath, k: int = 10, *, device: str = "auto", overwrite: bool = False
    ) -> None:
        """Writes the list of every single item as TSV, as `w2v next --all` does."""
        settings = _options.parse({"device": device, "overwrite": overwrite})
        with Listener() as listener:
            self._recommender.save(os.fspath(path), _count("k", k), settings, listener)

    def evaluate_next_item(
        self,
        path: object,
        k: int = 10,
        *,
        against: Literal["input", "output"] | None = None,
        train_data: object = None,
        **options: Unpack[Settings],
    ) -> NextItemScore:
        """How often `next` names the item that came next, in held-out sessions.

        They are anything that `train` takes, with its options; a table has the model's columns by
        default. `train_data` adds the score of counting. `against` scores cosines instead.
        """
        _options.check_names(options)
        model, settings = self._searching(against or "input"), _options.parse(options)
        sessions = _answers.read_sessions(model, path, settings)
        training = (
            None if train_data is None else _answers.read_sessions(model, train_data, settings)
        )
        with Listener() as listener:
            score = _core.evaluate_next_item(
                model, sessions, training, _count("k", k), against is not None, settings, listener
            )
        return NextItemScore(*score)

    def encode(
        self,
        texts: object,
        *,
        normalize: bool = False,
        progress: bool | None = None,
        **options: Unpack[Settings],
    ) -> NDArray[np.float32]:
        """A row for each text: the mean of its words' vectors, in which common words weigh less.

        `texts` are strings, token lists or dicts, a column or a table, or the path of a file. A
        string that names no file is one text, and gives one vector. A text with no known word
        gives zeros, and a warning. The options, such as `field`, are those of `w2v encode`.
        """
        _options.check_names(options)
        return _answers.encode(
            self._core, texts, bool(normalize), _options.parse(options), progress
        )

    def save(
        self,
        path: StrPath,
        format: str | None = None,
        *,
        top: int = 0,
        normalize: bool = False,
        vectors: Literal["input", "output", "sum"] = "input",
        overwrite: bool = False,
        dtype: Literal["float32", "float16", "int8"] = "float32",
    ) -> None:
        """Writes the model atomically, as `w2v export` does.

        The extension picks the format unless `format` names one. Only .w2v keeps everything.
        `top` keeps the commonest words, and `normalize` scales each to length 1.
        `overwrite` replaces a file of another kind, an updated model, or this model's own file.
        `dtype` makes a smaller npy, safetensors or model2vec.
        """
        rows, table = _count("top", top, least=0), str(vectors)
        with Listener() as listener:
            self._core.save(
                os.fspath(path),
                format,
                rows,
                bool(normalize),
                table,
                bool(overwrite),
                str(dtype),
                listener,
            )

    def plot(
        self,
        path: StrPath,
        words: str | Iterable[str] = (),
        *,
        top: int = 500,
        neighbours: int = 20,
        seed: int = 1,
        overwrite: bool = False,
    ) -> None:
        """Writes a t-SNE map, .html or .svg, of the `top` rows or of `words` with neighbours."""
        sizes = _count("neighbours", neighbours, least=0), _count("seed", seed, least=0)
        self._core.plot(os.fspath(path), _count("top", top), _words(words), *sizes, bool(overwrite))

    def to_gensim(self) -> KeyedVectors:
        """A copy as gensim's KeyedVectors, which is what `Word2Vec(...).wv` is.

        Its keys are strings, so ask it for "17". It takes 17 for the number of a row.
        """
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

    @cached_property
    def _recommender(self) -> _core.Recommender:
        return _core.Recommender(self._core)

    def _next(self, sessions: list[list[str]], k: int, only_new: bool) -> list[Neighbours]:
        answers = self._recommender.next(sessions, _count("k", k), bool(only_new))
        if unknown := sum(known == 0 for _, known in answers):
            message = f"{unknown:,} of the sessions had no known item, and got the commonest"
            warnings.warn(message, stacklevel=3)
        return [items for items, _ in answers]

    def _vector(self, term: Any) -> NDArray[np.float32]:
        if not _is_vectors(term):
            return self[_word(term)]
        vector = np.ascontiguousarray(term, np.float32)
        if vector.shape != (self.dim,):
            raise UsageError(f"a vector of this model has shape ({self.dim},), not {vector.shape}")
        return vector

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


def align(new: Model, old: Model, words: Iterable[Word] | None = None) -> Model:
    """`new`, rotated so that its vectors lie as near as they can to those of `old`.

    It is fitted on `words`, by default all that both have. Cosines within `new` do not change.
    """
    if new.dim != old.dim:
        raise UsageError(f"the models have dims {new.dim} and {old.dim}, which must be equal")
    shared = [word for word in new.words if word in old] if words is None else _words(words)
    if not shared:
        raise UsageError("the models have no word in common")
    left, _, right = np.linalg.svd(_unit(new[shared]).T @ _unit(old[shared]).astype(np.float64))
    return Model(new._core.rotated(_matrix(left @ right)))


def _from_bytes(content: bytes) -> Model:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model.w2v").write_bytes(content)
        # A copy, since Windows cannot delete what is mapped.
        return load(Path(folder, "model.w2v")).without([])


def _matrix(values: ArrayLike) -> NDArray[np.float32]:
    matrix = np.ascontiguousarray(values, np.float32)
    if matrix.ndim != 2:
        raise UsageError(f"vectors are a matrix with a row for each, not of shape {matrix.shape}")
    return matrix


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, np.float32(1)), np.float32)


def _is_word(item: object) -> bool:
    return isinstance(item, str | int | np.integer) and not isinstance(item, bool)


def _is_vectors(item: Any) -> bool:
    """A vector or a matrix has floats, where a list of ids has integers."""
    if isinstance(item, list | tuple):
        return len(item) > 0 and (_has_float(item) or _is_vectors(item[0]))
    return hasattr(item, "__array__") and np.asarray(item).dtype.kind == "f"


def _has_float(items: Iterable[object]) -> bool:
    return any(isinstance(item, float | np.floating) for item in items)


def _terms(query: Any) -> list[Any]:
    """The words and the vectors in it."""
    if isinstance(query, str | bytes) or not isinstance(query, Iterable):
        return [query]
    terms = list(query)
    return [terms] if _has_float(terms) else terms


def _word(word: object) -> str:
    if not _is_word(word):
        raise TypeError(f"a word is a string or an integer, not {type(word).__name__}")
    word = str(word)
    return word if word.isascii() else word.encode(errors="backslashreplace").decode()  # surrogates


def _words(words: object) -> list[str]:
    if isinstance(words, Iterable) and not isinstance(words, str | bytes):
        return [_word(word) for word in words]
    return [_word(words)]


def _count(name: str, value: int, least: int = 1) -> int:
    if operator.index(value) < least:
        raise UsageError(f"{name} must be {least} or more, not {value}")
    return min(operator.index(value), 2**63 - 1)
