"""Time one pass of phrases in w2v and in gensim, and compare what they join.

    python3 bench/phrases.py text8.zip --connectors of the and

It needs gensim from PyPI. Each is a whole process that finds the phrases in the same lines, joins
them, and prints the counts of the resulting words. The two lists must be equal.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from peers import flags, write_lines

GENSIM = """
import sys
from collections import Counter
from gensim.models.phrases import Phrases
from gensim.models.word2vec import LineSentence
path, score, threshold, *connectors = sys.argv[1:]
lines = LineSentence(path)
scoring = score.replace("word2phrase", "default")
phrases = Phrases(lines, 5, float(threshold), scoring=scoring, connector_words=connectors)
counts = Counter()
for line in phrases[lines]:
    counts.update(line)
print("".join(f"{word} {count}\\n" for word, count in counts.items()), end="")
"""


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path, help="a plain, gzip or zip file")
    parser.add_argument("--w2v", default=str(Path(__file__).parents[1] / "build/w2v"))
    parser.add_argument("--score", default="word2phrase", choices=["word2phrase", "npmi"])
    parser.add_argument("--threshold", default="10")
    parser.add_argument("--connectors", nargs="*", default=[])
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        lines = f"{folder}/lines.txt"
        write_lines(args.corpus, Path(lines))
        ours = flags("--", phrases=1, phrase_score=args.score, phrase_threshold=args.threshold)
        ours += flags("--", min_count=1, connectors=",".join(args.connectors))
        theirs = [args.score, args.threshold, *args.connectors]
        commands = {
            "w2v": [args.w2v, "vocab", "--quiet", lines, *ours],
            "gensim": [sys.executable, "-c", GENSIM, lines, *theirs],
        }
        seconds: dict[str, list[float]] = {name: [] for name in commands}
        counts: dict[str, set[bytes]] = {}
        for _ in range(args.repeats):
            for name, command in commands.items():
                start = time.perf_counter()
                printed = subprocess.check_output(command)
                seconds[name].append(time.perf_counter() - start)
                counts[name] = set(printed.splitlines())
    for name, times in seconds.items():
        joined = sum(b"_" in line for line in counts[name])
        print(f"{name:7}{statistics.median(times):7.2f} s, {joined:,} phrases")
    if differing := counts["w2v"] ^ counts["gensim"]:
        sys.exit(f"{len(differing)} counts differ, such as {min(differing)!r}")
    print("All counts are equal")


if __name__ == "__main__":
    main()
