"""Where the library's events go: a progress line, the log, warnings and the caller's callback."""

import logging
import shutil
import sys
import warnings
from collections.abc import Callable
from types import TracebackType
from typing import Any

from w2v import _core
from w2v._errors import StopTraining, in_python_terms
from w2v._results import Neighbours, Report, _too_late, evaluation_from

_log = logging.getLogger("w2v")
_DETAIL, _INFO, _WARNING = range(3)  # as w2v::Level
_BAR = 20


class Listener:
    """Its public methods are called by python/src/listener.hpp."""

    def __init__(
        self, show: bool | None = False, callback: Callable[[Report], object] | None = None
    ) -> None:
        in_notebook = type(sys.stdout).__module__.startswith(("ipykernel", "marimo"))
        self._stream = sys.stdout if in_notebook else sys.stderr  # there, stderr is red
        at_terminal = self._stream is not None and self._stream.isatty()
        self._show = (in_notebook or at_terminal) if show is None else show
        self._callback = callback
        self._line_length = 0
        self._stop_note = ""

    def __enter__(self) -> "Listener":
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._draw("")
        if error is not None and self._stop_note:
            if sys.version_info >= (3, 11):
                error.add_note(self._stop_note)
            else:
                _log.warning(self._stop_note)

    def message(self, level: int, text: str) -> None:
        text = in_python_terms(text)
        if level == _WARNING:
            self._draw("")
            warnings.warn(text, stacklevel=3)  # the caller of train, load or save
        elif level == _INFO:
            self._say(text)
        else:
            _log.debug(text)

    def progress(
        self, training: bool, words: int, seconds: float, fraction: float, seconds_left: float
    ) -> None:
        line = "Training" if training else "Reading "
        if fraction >= 0:
            fraction = min(fraction, 1)
            line += f" [{'#' * int(_BAR * fraction):{_BAR}}] {fraction:4.0%}"
        else:
            line += f" {words:,} words"
        if seconds > 0:
            line += f"  {words / seconds:,.0f} words/s"
        if seconds_left >= 0:
            line += "  {}:{:02} left".format(*divmod(round(seconds_left), 60))
        self._draw(line[: shutil.get_terminal_size().columns - 1])

    def corpus_ready(self, tokens: int, vocabulary: int) -> None:
        self._say(f"Corpus: {tokens:,} tokens, and a vocabulary of {vocabulary:,}")

    def device_ready(self, device: str, description: str) -> None:
        self._say(f"Device: {device}: {description}")

    def report(
        self,
        epoch: float,
        words: int,
        seconds: float,
        loss: float | None,
        nearest: dict[str, Neighbours],
        scores: list[dict[str, Any]],
        copy_model: Callable[[], _core.Model],
    ) -> bool:
        """Returns whether training is to end here."""
        from w2v._model import Model  # which needs this module

        if loss is not None:
            self._say(f"Epoch {epoch:.4g}: loss {loss:.4f} per pair, after {seconds:.1f} s")
        if self._callback is None:
            return False
        self._draw("")
        evaluations = [evaluation_from(score) for score in scores]
        is_running = True

        def model() -> Model:
            return Model(copy_model()) if is_running else _too_late()

        try:
            self._callback(Report(epoch, words, seconds, loss, nearest, evaluations, model))
        except StopTraining:
            return True
        finally:
            is_running = False
        return False

    def stopped(self, text: str) -> None:
        self._stop_note = in_python_terms(text)

    def _say(self, text: str) -> None:
        self._draw("")
        _log.info(text)
        if self._show:
            print(text, file=self._stream, flush=True)

    def _draw(self, line: str) -> None:
        """With spaces and carriage returns, since a notebook knows no cursor movement."""
        if self._show and (line or self._line_length):
            end = "" if line else "\r"
            print("\r" + line.ljust(self._line_length), end=end, file=self._stream, flush=True)
            self._line_length = len(line)
