"""The exceptions that the library's errors become."""

import re

from w2v import _core


class Error(RuntimeError):
    """A failure. The message gives the cause and what to do next."""


class UsageError(Error, ValueError):
    """An option or argument that makes no sense."""


class UnknownWord(Error, KeyError):
    """A word that the model does not have. The message gives the closest spellings."""

    def __str__(self) -> str:
        return Exception.__str__(self)  # KeyError would put it in quotes


class StopTraining(Exception):
    """Raise it in a callback to end training there. `train` then returns the model as it is."""


SCRATCH_PREFIX = "w2v-python-"  # of a folder that holds what the caller has in memory
_SCRATCH_FILE = re.compile(rf"/\S*{SCRATCH_PREFIX}\w+/(corpus|model)(\.w2v)?")
_KEYWORDS = {f"--{name}": name.replace("-", "_") for name, _, _ in _core.option_list()}
_KEYWORDS |= {"--preset": "preset", "--input-format": "format", "--format": "format"}
_KEYWORDS |= {f"--{name}": name for name in ("against", "columns", "restrict", "top", "vectors")}
_SWITCHES = {f"--{name}" for name, value, _ in _core.option_list() if not value}


def in_python_terms(message: str) -> str:
    """Rewrites the flags in a message of the library: --min-count 1 becomes min_count=1."""

    def rewrite(match: re.Match[str]) -> str:
        flag, value = match.groups()
        if flag not in _KEYWORDS:
            return match[0]
        if value:
            return f"{_KEYWORDS[flag]}={value if value[0].isdigit() else repr(value)}"
        advised = flag in _SWITCHES and not message.startswith(" must be", match.end())
        return _KEYWORDS[flag] + "=True" * advised

    message = message.replace("(-o)", "(output)").replace("w2v export --top N", "save(top=N)")
    message = message.replace("w2v eval --columns, as in --columns 1,2,3", "columns=(1, 2, 3)")
    message = _SCRATCH_FILE.sub(r"the \1", message)
    names = "cpu|words|ja|text|events|edges|replace|ns|hs|off|input|glove|projector"
    values = rf"\d+(?:\.\d+)?(?!,\d)|{names}"
    return re.sub(rf"(?<![^\s(])(--[a-z][a-z-]*)(?: ({values})\b)?", rewrite, message)
