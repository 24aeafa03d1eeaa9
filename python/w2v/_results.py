"""What training and scoring give back."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

if TYPE_CHECKING:
    from w2v._model import Model

StrPath = str | os.PathLike[str]
Neighbours = list[tuple[str, float]]


class Section(NamedTuple):
    """One section of a file of analogies."""

    name: str
    questions: int
    answered: int
    correct: int


@dataclass(frozen=True)
class Evaluation:
    """The score on one file: `accuracy` for analogies, the correlations for rated word pairs.

    `answered` counts the questions whose words the model has. An undefined score is NaN.
    `columns` are those that were read, from 1, and `skipped` counts rows with an empty cell in one.
    """

    file: Path
    questions: int
    answered: int
    accuracy: float | None = None
    pearson: float | None = None
    spearman: float | None = None
    sections: list[Section] = field(default_factory=list, repr=False)
    columns: list[int] = field(default_factory=list, repr=False)
    skipped: int = 0


@dataclass(frozen=True)
class NextItemScore:
    """Each question is an item of a session and a different one that follows it.

    `answered` counts those whose two items the model has, and `hits` those where the second is
    among the `k` nearest to the first. `recall` and `mrr` are means over the answered, or NaN.
    """

    k: int
    questions: int
    answered: int
    hits: int
    recall: float
    mrr: float


def _too_late() -> NoReturn:
    raise RuntimeError("a Report has its model only while the callback runs")


@dataclass(frozen=True)
class Report:
    """The state of training: before it, then after each epoch or as `report_every` says.

    `words` counts corpus tokens over all epochs. `loss` is the mean for a pair since the last
    report, and None in the first. `nearest` has the words of `watch`, `scores` the files of `eval`.
    While the callback runs, `model()` makes a copy of the model as it now is.
    """

    epoch: float
    words: int
    seconds: float
    loss: float | None
    nearest: dict[str, Neighbours] = field(repr=False)
    scores: list[Evaluation]
    model: Callable[[], "Model"] = field(default=_too_late, repr=False, compare=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return Report, (self.epoch, self.words, self.seconds, self.loss, self.nearest, self.scores)


def evaluation_from(fields: dict[str, Any]) -> Evaluation:
    sections = [Section(*section) for section in fields.pop("sections", [])]
    return Evaluation(**fields, sections=sections)
