#!/usr/bin/env python3
"""Times the Python package against the command line, gensim and Faiss.

    bench/python_speed.py path text8.zip
    bench/python_speed.py lists text8.zip --epochs 1
    bench/python_speed.py neighbours vectors.w2v

The first two train skip-gram on the CPU with the same settings and threads. `path` times whole
processes in turn, Python's start included, and each writes its model. `lists` cuts the first member
of a zip into lists of 1,000 tokens, and times the one call that counts the words and trains, in
w2v, w2v.compat and gensim. `neighbours` finds every word's ten nearest, as does faiss-cpu's exact
search, and exits with 1 if their answers differ.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import w2v

LIST_LENGTH = 1000


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def summary(name: str, times: list[float]) -> float:
    median = statistics.median(times)
    print(f"{name:8}{median:8.2f} s, the median of {' '.join(f'{t:.2f}' for t in times)}")
    return median


def from_path(corpus: Path, settings: w2v.Options, runs: int, program: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        settings = {**settings, "output": f"{folder}/model.w2v"}
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
        commands = {
            "program": [str(program), "train", str(corpus), "--quiet", *flags],
            "Python": [
                sys.executable,
                "-c",
                f"import w2v; w2v.train({str(corpus)!r}, **{settings})",
            ],
        }
        times: dict[str, list[float]] = {name: [] for name in commands}
        for _ in range(runs):
            for name, command in commands.items():
                times[name].append(seconds(partial(subprocess.run, command, check=True)))
    program_seconds, python_seconds = (summary(name, times[name]) for name in commands)
    print(f"Python takes {python_seconds / program_seconds - 1:+.1%} against the program")


def from_lists(corpus: Path, settings: w2v.Options, runs: int, evaluations: list[Path]) -> None:
    from gensim.models import Word2Vec  # type: ignore[import-untyped]

    from w2v import compat

    with zipfile.ZipFile(corpus) as archive:
        tokens = archive.read(archive.namelist()[0]).decode().split()
    lists = [tokens[start : start + LIST_LENGTH] for start in range(0, len(tokens), LIST_LENGTH)]
    print(f"{len(tokens):,} tokens in {len(lists):,} lists")
    del tokens

    ours = summary("w2v", [seconds(lambda: w2v.train(lists, **settings)) for _ in range(runs)])
    renamed = {"dim": "vector_size", "lr": "alpha", "threads": "workers"}
    theirs = {renamed.get(name, name): value for name, value in settings.items()}
    del theirs["device"]
    models = {}

    def train(name: str, trainer: type, **more: str) -> float:
        return seconds(lambda: models.update({name: trainer(lists, sg=1, **theirs, **more)}))

    drop_in = summary(
        "compat", [train("compat", compat.Word2Vec, device="cpu") for _ in range(runs)]
    )
    gensim = summary("gensim", [train("gensim", Word2Vec)])
    print(f"w2v is {gensim / ours:.1f} times as fast as gensim, and compat {gensim / drop_in:.1f}")
    for name, model in models.items():
        vectors = w2v.Model(model.wv.index_to_key, model.wv.vectors)
        for path in evaluations:
            score = vectors.evaluate(path, restrict=30_000)
            print(f"{name:8}{path.name}: {score.accuracy or score.spearman:.3f}")


def compare_neighbours(path: Path, threads: int, runs: int) -> bool:
    import faiss  # type: ignore[import-not-found, import-untyped, unused-ignore]

    model = w2v.load(path)
    unit = model.vectors / np.linalg.norm(model.vectors, axis=1, keepdims=True)
    faiss.omp_set_num_threads(threads)
    index = faiss.IndexFlatIP(model.dim)
    index.add(unit)
    ours, theirs = [], []
    for _ in range(runs):
        start = time.perf_counter()
        rows, cosines = model.neighbours(k=10, device="cpu", threads=threads)
        ours.append(time.perf_counter() - start)
        their_cosines, their_rows = index.search(unit, 11)
        theirs.append(time.perf_counter() - start - ours[-1])
    ratio = summary("Faiss", theirs) / summary("w2v", ours)
    gap = float(np.abs(cosines - their_cosines[:, 1:]).max())
    print(f"w2v is {ratio:.2f} times as fast on {model}")
    print(f"{np.mean(rows == their_rows[:, 1:]):.3%} of rows agree, and cosines within {gap:.1g}")
    return gap < 1e-5


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("source", choices=["path", "lists", "neighbours"])
    parser.add_argument("corpus", type=Path, help="a model, for neighbours")
    parser.add_argument("--eval", type=Path, nargs="*", default=[], help="scores, for lists")
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--runs", type=int, default=3, help="of w2v; gensim runs once")
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[1] / "build/w2v")
    arguments = parser.parse_args()
    if arguments.source == "neighbours":
        sys.exit(
            0 if compare_neighbours(arguments.corpus, arguments.threads, arguments.runs) else 1
        )

    settings: w2v.Options = {"dim": 128, "window": 5, "negative": 5, "min_count": 5}
    settings |= {"lr": 0.025, "sample": 1e-3, "device": "cpu"}
    settings |= {"epochs": arguments.epochs, "threads": arguments.threads}
    print(f"w2v {w2v.__version__}, {settings}")
    if arguments.source == "path":
        from_path(arguments.corpus, settings, arguments.runs, arguments.program)
    else:
        from_lists(arguments.corpus, settings, arguments.runs, arguments.eval)


if __name__ == "__main__":
    main()
