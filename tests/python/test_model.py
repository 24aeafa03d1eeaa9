import gc
import json
import sys
from pathlib import Path

import numpy as np
import pytest

import w2v


def test_it_is_a_collection_of_words(model):
    assert len(model) == 72 and list(model) == model.words
    assert (model.vectors.shape, model.vectors.dtype) == ((72, 21), np.float32)
    assert "王" in model and "kong" not in model and 1 not in model and "\udcff" not in model
    assert np.array_equal(model["王"], model.vectors[model.words.index("王")])
    assert np.array_equal(model[["man", "king"]], [model["man"], model["king"]])
    assert model.output_vectors.shape == (72, 21) and model.counts.sum() == 48000
    assert model.metadata["dim"] == "21"
    assert repr(model) == "<w2v.Model: 72 words, dim 21>"


def test_a_view_is_read_only_and_holds_the_model_until_it_goes(model, folder):
    def mapped():
        gc.collect()
        return str(folder / "m.w2v") in Path("/proc/self/maps").read_text()

    model.save("m.w2v")
    row = w2v.load("m.w2v")["king"]
    assert mapped() and np.array_equal(row, model["king"])
    with pytest.raises(ValueError, match="read-only"):
        row[0] = 1
    del row
    assert not mapped()


def test_queries_match_numpy(model):
    unit = model.vectors / np.linalg.norm(model.vectors, axis=1, keepdims=True)
    query = unit[model.index("king")] + unit[model.index("b1")] - unit[model.index("a0")]
    cosines = dict(zip(model.words, unit @ query / np.linalg.norm(query), strict=True))
    best = sorted(set(cosines) - {"king", "b1", "a0"}, key=cosines.get, reverse=True)[:4]
    expected = [(word, pytest.approx(cosines[word], abs=1e-5)) for word in best]
    assert model.analogy("a0", "king", "b1", k=4) == expected
    assert model.most_similar(["king", "b1"], 4, minus="a0") == expected
    assert len(model.most_similar("king", k=10**30)) == 71


def test_scores_match_the_command_line(model, program):
    Path("pairs.tsv").write_text("king\tqueen\t9\nking\ta0\t1\na0\ta1\t8\nb0\tc0\t2\n")
    model.save("m.w2v")
    analogies, pairs = model.evaluate("questions-words.txt"), model.evaluate("pairs.tsv")
    printed = json.loads(program("eval", "m.w2v", "questions-words.txt", "pairs.tsv", "--json"))
    theirs = next(value for value in printed.values() if isinstance(value, list))
    assert (analogies.accuracy, analogies.spearman) == (theirs[0]["accuracy"], None)
    assert analogies.sections == [w2v.Section("royal", 3, 2, theirs[0]["correct"])]
    assert (pairs.pearson, pairs.spearman) == (theirs[1]["pearson"], theirs[1]["spearman"])


@pytest.mark.parametrize(
    "name", ["m.w2v", "m.bin", "m.txt", "m.npy", "m.safetensors", "m\udcff.w2v"]
)
def test_saving_and_loading(model, name):
    model.save(Path(name))
    loaded = w2v.load(name)
    assert loaded.words == model.words and np.array_equal(loaded.vectors, model.vectors)
    assert (loaded.counts is None) == (loaded.output_vectors is None) == (name[-3:] != "w2v")


def test_options_of_saving(model):
    model.save("m", format="glove", top=5, normalize=True, vectors="output")
    first = model.output_vectors[:5]
    expected = first / np.linalg.norm(first, axis=1, keepdims=True)
    assert np.allclose(w2v.load("m", format="glove").vectors, expected, atol=1e-6)


def test_plot(model):
    model.plot("map.svg", "king", neighbours=5)
    picture = Path("map.svg").read_text(encoding="utf-8")
    assert ">queen<" in picture and ">a0<" not in picture


def test_to_gensim(model):
    pytest.importorskip("gensim")
    theirs = model.to_gensim()
    assert [word for word, _ in theirs.most_similar("king", topn=5)] == [
        word for word, _ in model.most_similar("king", 5)
    ]
    assert theirs.get_vecattr(model.words[3], "count") == model.counts[3]
    theirs.add_vectors(["new"], np.ones((1, 21)))
    assert "new" in theirs and len(model.words) == 72


def test_to_gensim_without_gensim(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(ImportError, match="pip install gensim"):
        model.to_gensim()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda model: model["kimg"], KeyError, "^the model has no word .*did you mean .king"),
        (lambda model: model["--min-count"], KeyError, "--min-count"),
        (lambda model: model.most_similar("zzzzz"), w2v.UnknownWord, "zzzzz"),
        (lambda model: model.most_similar("king", k=0), ValueError, "k must be 1 or more"),
        (lambda model: model.most_similar([]), ValueError, "at least one word"),
        (lambda model: model[0.5], TypeError, "a word is a string"),
        (lambda model: model.save("m.doc"), ValueError, "cannot tell a format"),
        (lambda model: model.save("m", format="doc"), ValueError, "word2vec-bin"),
        (lambda model: model.save("m.bin", vectors="both"), ValueError, "input, output or sum"),
        (lambda model: model.save("nowhere/m.bin"), w2v.Error, "nowhere"),
        (lambda model: model.evaluate("missing"), FileNotFoundError, "missing"),
        (lambda model: w2v.load("missing"), FileNotFoundError, "missing"),
        (lambda model: w2v.load("text8.zip"), w2v.Error, "^text8 in text8.zip: .* give a model"),
        (lambda model: w2v.Model("m.w2v"), TypeError, "w2v.load"),
    ],
)
def test_errors(model, call, error, message):
    with pytest.raises(error, match=message):
        call(model)


def test_evaluate_takes_columns(model, tmp_path):
    path = tmp_path / "raters.csv"
    path.write_text("x,y,p,q,r\nking,king,1,9,4\nking,man,7,2,5\nman,,3,3,8\n")
    score = model.evaluate(path, columns=[1, 2, "q"])
    assert (score.columns, score.skipped, score.pearson) == ([1, 2, 4], 1, pytest.approx(1))


def test_subwords_give_unseen_words_vectors(sentences, settings):
    model = w2v.train(sentences, **settings, model="cbow", subwords="2-4")
    assert model.has_subwords and "kingly" not in model
    assert model[["king", "kingly"]].shape == (2, 21)
    assert model.most_similar("kingly", 1)[0][0] in ("king", "queen", "man", "woman", "naïve", "王")


def test_phrases_are_joined_as_in_training(sentences, settings):
    lines = [*sentences, *[["bank", "of", "japan"]] * 20]
    model = w2v.train(lines, **settings, phrases=1, connectors=["of"])
    assert model.join_phrases(["a", "bank", "of", "japan"]) == ["a", "bank_of_japan"]
    assert "bank of japan" in model
