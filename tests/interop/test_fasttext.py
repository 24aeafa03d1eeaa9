"""fastText's models, and gensim's phrases: each tool must get the other's results."""

import json
import random
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

SEEN = ["naïve", "unbelievable", "преступление", "наказание", "東京都", "走りました", "a", "😀"]
UNSEEN = ["naïvely", "believable", "преступления", "東京都庁", "走りまし"]
SHAPE = ["-dim", "12", "-minn", "2", "-maxn", "4", "-bucket", "5000"]


@pytest.fixture(autouse=True)
def corpus(w2v):
    choices = random.Random(1).choices
    lines = (" ".join(choices(SEEN, k=10)) + "\n" for _ in range(500))
    Path("corpus.txt").write_text("".join(lines), encoding="utf-8")


def fasttext_vectors(fasttext, model, words):
    command = [fasttext, "print-word-vectors", model]
    printed = subprocess.check_output(command, input="\n".join(words), encoding="utf-8")
    return np.array([line.split()[1:] for line in printed.splitlines()], dtype=float)


def assert_same_vectors(w2v, model, theirs):
    """Those of unseen words are held to their cosines with the others, which `similar` prints."""
    w2v("export", model, "-o", "ours.npy")
    words = Path("ours.words.txt").read_text(encoding="utf-8").split()
    known = theirs(words)
    np.testing.assert_allclose(np.load("ours.npy"), known, rtol=2e-4, atol=1e-6)
    for word, vector in zip(UNSEEN, theirs(UNSEEN), strict=True):
        lines = w2v("similar", model, word, "-k", 99, "--json")
        found = {n["word"]: n["cosine"] for n in json.loads(lines)["results"][0]["neighbours"]}
        cosines = known @ vector / np.linalg.norm(known, axis=1) / np.linalg.norm(vector)
        np.testing.assert_allclose([found[w] for w in words], cosines, atol=1e-4)


@pytest.mark.parametrize("method", [[], ["--model", "cbow"], ["--loss", "hs"]])
def test_they_load_ours(w2v, tool, method):
    models = pytest.importorskip("gensim.models.fasttext")
    flags = ["--dim", 12, "--subwords", "2-4", "--buckets", 5000, "--sample", 0, *method]
    w2v("train", "corpus.txt", "--device", "cpu", *flags)
    w2v("export", "corpus.w2v", "-o", "ours.bin", "--format", "fasttext")
    loaded = models.load_facebook_model("ours.bin").wv
    assert_same_vectors(w2v, "corpus.w2v", lambda words: np.array([loaded[w] for w in words]))
    fasttext = tool("fasttext")
    assert_same_vectors(w2v, "corpus.w2v", lambda ws: fasttext_vectors(fasttext, "ours.bin", ws))


def test_they_load_one_without_subwords(w2v, tool):
    w2v("train", "corpus.txt", "--device", "cpu", "--dim", 12, "--sample", 0)
    w2v("export", "corpus.w2v", "-o", "ours.bin", "--format", "fasttext")
    w2v("export", "corpus.w2v", "-o", "ours.npy")
    words = Path("ours.words.txt").read_text(encoding="utf-8").split()
    theirs = fasttext_vectors(tool("fasttext"), "ours.bin", words)
    np.testing.assert_allclose(np.load("ours.npy"), theirs, rtol=2e-4, atol=1e-6)


def test_we_load_and_continue_fasttexts(w2v, tool):
    fasttext = tool("fasttext")
    train = ["-input", "corpus.txt", "-output", "theirs", "-thread", "1", "-t", "1", *SHAPE]
    subprocess.run([fasttext, "skipgram", *train], check=True)
    assert_same_vectors(w2v, "theirs.bin", lambda ws: fasttext_vectors(fasttext, "theirs.bin", ws))
    w2v("train", "corpus.txt", "--init", "theirs.bin", "--lr", 1e-9, "--device", "cpu")
    assert_same_vectors(w2v, "corpus.w2v", lambda ws: fasttext_vectors(fasttext, "theirs.bin", ws))


def test_we_load_gensims(w2v):
    models = pytest.importorskip("gensim.models.fasttext")
    settings = {"vector_size": 12, "min_n": 2, "max_n": 4, "bucket": 5000, "sample": 0}
    model = models.FastText(corpus_file="corpus.txt", workers=1, **settings)
    models.save_facebook_model(model, "theirs.bin")
    assert_same_vectors(w2v, "theirs.bin", lambda words: np.array([model.wv[w] for w in words]))


def test_classifiers_are_refused_by_name(w2v, tool):
    Path("labelled").write_text("".join(f"__label__{i % 2} w{i} w{i + 1}\n" for i in range(400)))
    flags = ["-input", "labelled", "-output", "classifier", "-dim", "4", "-thread", "1"]
    for command, name in [("supervised", "classifier.bin"), ("quantize", "classifier.ftz")]:
        subprocess.run([tool("fasttext"), command, *flags], check=True)
        with pytest.raises(AssertionError, match=command):
            w2v("info", name)


@pytest.mark.parametrize(("score", "threshold"), [("word2phrase", 2), ("npmi", 0.1)])
@pytest.mark.parametrize("connectors", [[], ["w0", "w3"]])
def test_a_pass_of_phrases_is_gensims(w2v, score, threshold, connectors):
    phrases = pytest.importorskip("gensim.models.phrases")
    choices = random.Random(2).choices
    words, weights = [f"w{i}" for i in range(400)], [1 / (i + 1) for i in range(400)]
    pieces = [choices(words, weights, k=1 + i % 4) for i in range(600)]
    lines = [[w for piece in choices(pieces, k=6) for w in piece] for _ in range(1500)]
    Path("text").write_text("".join(" ".join(line) + "\n" for line in lines))
    scoring = score.replace("word2phrase", "default")
    model = phrases.Phrases(lines, 5, threshold, scoring=scoring, connector_words=connectors)
    expected = Counter(word for line in lines for word in model[line])
    assert sum("_" in word for word in expected) > 100

    flags = ["--phrase-score", score, "--phrase-threshold", threshold, "--min-count", 1]
    printed = w2v("vocab", "text", "--phrases", 1, *flags, "--connectors", ",".join(connectors))
    assert {w: int(n) for w, n in map(str.split, printed.splitlines())} == expected
