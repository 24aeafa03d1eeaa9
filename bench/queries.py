#!/usr/bin/env python3
"""Times `w2v similar` and `w2v eval` against gensim on one model, and compares their answers.

    bench/queries.py text8.w2v --analogies questions-words.txt --pairs wordsim353.tsv

w2v is always timed as a whole process. So is gensim for `similar`; for the analogies its start
and its loading of the model are left out. Exits with 1 if the two tools' answers differ.

--all also times `similar --all` on the CPU against the exact search of faiss-cpu. Faiss is timed
for its search alone, and w2v from loading the model to writing the file.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from gensim.models import KeyedVectors  # type: ignore[import-untyped]

GENSIM_SIMILAR = """
import sys
from gensim.models import KeyedVectors
vectors = KeyedVectors.load_word2vec_format(sys.argv[1], binary=True)
print(*(word for word, _ in vectors.most_similar(sys.argv[2])))
"""


def timed(command: list[str | Path], runs: int) -> tuple[float, str]:
    """The median seconds of a process, and what it printed."""
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        printed = subprocess.check_output(command, encoding="utf-8")
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), printed


def show_times(task: str, ours: float, theirs: float, peer: str = "gensim") -> None:
    print(f"{task}: w2v {ours:.3f} s, {peer} {theirs:.3f} s, {theirs / ours:.1f} times as fast")


def scores_agree(name: str, ours: float, theirs: float) -> bool:
    print(f"{name}: w2v {ours:.6f}, gensim {theirs:.6f}")
    return abs(ours - theirs) < 0.0005


def compare_similar(options: argparse.Namespace, binary: Path) -> bool:
    command = [options.w2v, "similar", options.model, options.word, "--json"]
    ours, printed = timed(command, options.runs)
    theirs, words = timed(
        [sys.executable, "-c", GENSIM_SIMILAR, binary, options.word], options.runs
    )
    show_times(f"similar {options.word}", ours, theirs)
    neighbours = json.loads(printed)["results"][0]["neighbours"]
    return [neighbour["word"] for neighbour in neighbours] == words.split()


def compare_analogies(options: argparse.Namespace, vectors: KeyedVectors, path: Path) -> bool:
    ours, printed = timed([options.w2v, "eval", options.model, path, "--json"], options.runs)
    start = time.perf_counter()
    accuracy, _ = vectors.evaluate_word_analogies(path)
    show_times(f"eval {path.name}", ours, time.perf_counter() - start)
    score = json.loads(printed)["results"][0]
    return scores_agree(f"{path.name} accuracy", score["accuracy"], accuracy)


def compare_pairs(options: argparse.Namespace, vectors: KeyedVectors, path: Path) -> bool:
    printed = subprocess.check_output([options.w2v, "eval", options.model, path, "--json"])
    score = json.loads(printed)["results"][0]
    pearson, spearman, _ = vectors.evaluate_word_pairs(path)
    same_pearson = scores_agree(f"{path.name} Pearson", score["pearson"], pearson[0])
    return scores_agree(f"{path.name} Spearman", score["spearman"], spearman[0]) and same_pearson


def compare_all(options: argparse.Namespace, vectors: KeyedVectors) -> bool:
    import faiss  # type: ignore[import-not-found, import-untyped, unused-ignore]

    unit = vectors.get_normed_vectors()
    index = faiss.IndexFlatIP(vectors.vector_size)
    index.add(unit)
    ours, theirs = [], []
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as table:
        command = [options.w2v, "similar", options.model, "--all", "--device=cpu", "--quiet"]
        for _ in range(options.runs):
            ours.append(timed([*command, "-o", table.name], 1)[0])
            start = time.perf_counter()
            cosines, _ = index.search(unit, 11)
            theirs.append(time.perf_counter() - start)
        lines = Path(table.name).read_text(encoding="utf-8").split("\n")[1:-1]
    show_times("similar --all", statistics.median(ours), statistics.median(theirs), "Faiss")
    return all(
        abs(float(line.rpartition("\t")[2]) - cosine) < 1e-5
        for line, cosine in zip(lines, cosines[:, 1:].flat, strict=True)
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", type=Path)
    parser.add_argument("--analogies", type=Path, nargs="*", default=[], metavar="FILE")
    parser.add_argument("--pairs", type=Path, nargs="*", default=[], metavar="FILE")
    parser.add_argument("--all", action="store_true", help="every word's ten nearest")
    parser.add_argument("--word", default="king", help="the word to ask about")
    parser.add_argument("--runs", type=int, default=5, help="of each process; the median counts")
    parser.add_argument("--w2v", type=Path, default=Path(__file__).parents[1] / "build" / "w2v")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        binary = Path(folder) / "vectors.bin"
        subprocess.check_call([options.w2v, "export", options.model, "-o", binary, "--quiet"])
        agreed = [compare_similar(options, binary)]
        vectors = KeyedVectors.load_word2vec_format(binary, binary=True)
    agreed += [compare_analogies(options, vectors, path) for path in options.analogies]
    agreed += [compare_pairs(options, vectors, path) for path in options.pairs]
    if options.all:
        agreed.append(compare_all(options, vectors))
    if not all(agreed):
        sys.exit("w2v and its peer gave different answers")


if __name__ == "__main__":
    main()
