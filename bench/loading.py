"""Time `w2v vocab` on one text as plain lines, JSON Lines, CSV and a wiki dump.

    python3 bench/loading.py text8.zip

The files take turns, and each must give the same vocabulary. Then each is given ten times over, to
show what that does to the peak memory. In the dump, 8% of the words have markup.
"""

import argparse
import json
import random
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from peers import run_timed, write_lines

CITATION = "&lt;ref&gt;{{cite web|url=http://example.org/a|title=Some title|year=2001}}&lt;/ref&gt;"
MARKUP = {("", ""): 92, ("[[", "]]"): 4, ("[[Other page|", "]]"): 2, ("''", "''"): 1}
MARKUP |= {("", CITATION): 1}


def wiki_page(text: str) -> str:
    words = text.split()
    marks = random.choices(list(MARKUP), list(MARKUP.values()), k=len(words))
    body = " ".join(a + word + b for word, (a, b) in zip(words, marks, strict=True))
    return (
        "<page><title>A title</title><ns>0</ns><revision><model>wikitext</model>"
        f"<text>{{{{Infobox|a=b}}}}\n{body}\n[[Category:X]]</text></revision></page>"
    )


FORMATS: dict[str, tuple[str, Callable[[str], str], str]] = {
    "plain": ("", str, ""),
    "jsonl": ("", lambda text: json.dumps({"url": "https://example.org/a", "text": text}), ""),
    "csv": ("id,text\n", lambda text: f'1,"{text}"', ""),
    "wiki": ("<mediawiki>\n", wiki_page, "</mediawiki>\n"),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path, help="words and spaces alone, as text8 is")
    parser.add_argument("--w2v", default=str(Path(__file__).parents[1] / "build/w2v"))
    parser.add_argument("--repeats", type=int, default=15)
    args = parser.parse_args()
    random.seed(1)
    with tempfile.TemporaryDirectory() as folder:
        write_lines(args.corpus, Path(folder, "lines"))
        lines = Path(folder, "lines").read_text().splitlines()
        for name, (head, record, tail) in FORMATS.items():
            Path(folder, name).write_text(head + "".join(record(x) + "\n" for x in lines) + tail)
        commands = {name: [args.w2v, "vocab", "--quiet", f"{folder}/{name}"] for name in FORMATS}
        if len({subprocess.check_output(command) for command in commands.values()}) > 1:
            raise SystemExit("the vocabularies differ")
        rounds = [{n: run_timed(c) for n, c in commands.items()} for _ in range(args.repeats)]

        for name, (head, _, tail) in FORMATS.items():
            text = Path(folder, name).read_text()
            with Path(folder, "large").open("w") as large:
                large.writelines([head, *[text[len(head) : len(text) - len(tail)]] * 10, tail])
            large_peak = run_timed([args.w2v, "vocab", f"{folder}/large"])[1]
            seconds, peak = (statistics.median(r[name][i] for r in rounds) for i in (0, 1))
            print(
                f"{name:6}{len(text) / 1e6:5.0f} MB {seconds:6.2f} s "
                f"{len(text) / 1e6 / seconds:5.0f} MB/s; peak {peak:.0f} MB, "
                f"and {large_peak:.0f} MB at ten times the size"
            )


if __name__ == "__main__":
    main()
