"""Exchange with gensim, which has no build for this Python and so runs in another.

Run with `GENSIM_PYTHON=path/to/python pytest -m gensim`, or `.ci/run gensim`.
"""

import os
import pickle
import subprocess
import sys
import types

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from linevec import LINE, Graph, read_vectors
from linevec.evaluate import word_analogies

WORDS = ["007", "7", "NA", "é", "東京", "a\N{NO-BREAK SPACE}b", "x" * 500]
FILES = ["v.txt", "v.bin", "v.txt.gz", "v.bin.gz"]


def in_gensim(code, folder, **variables):
    """Run code that has KeyedVectors and these variables, and return its `result`."""
    program = f"""
import pickle, sys
from gensim.models import KeyedVectors
globals().update(pickle.load(sys.stdin.buffer))
{code}
pickle.dump(result, sys.stdout.buffer)
"""
    command = [os.environ["GENSIM_PYTHON"], "-I", "-c", program]
    return pickle.loads(subprocess.check_output(command, input=pickle.dumps(variables), cwd=folder))


def fit(source, target, **kind):
    graph = Graph.from_edges(source, target, **kind)
    return LINE(6, n_edge_samples=1000, random_state=0).fit(graph)


@pytest.fixture
def stand_in(monkeypatch):
    """A KeyedVectors that only holds what `to_keyed_vectors` gives it."""
    models = types.SimpleNamespace(KeyedVectors=lambda n: types.SimpleNamespace(vector_size=n))
    monkeypatch.setitem(sys.modules, "gensim.models", models)


@pytest.mark.gensim
def test_gensim_reads_our_files_and_we_read_its(tmp_path):
    model = fit(WORDS[:-1], WORDS[1:])
    for name in FILES:
        model.save_vectors(tmp_path / name)
    code = """
result = []
for name in names:
    keyed = KeyedVectors.load_word2vec_format(name, binary=".bin" in name)
    keyed.save_word2vec_format("their-" + name, binary=".bin" in name)
    result.append((keyed.index_to_key, keyed.vectors))
"""
    theirs = in_gensim(code, tmp_path, names=FILES)
    for ids, vectors in [*theirs, *(read_vectors(tmp_path / f"their-{name}") for name in FILES)]:
        assert list(ids) == WORDS
        assert_array_equal(vectors, model.embedding_)


@pytest.mark.gensim
def test_keyed_vectors_never_take_an_id_for_a_row(stand_in, tmp_path):
    model = fit([2, 0, 9], [0, 9, 1])
    code = """
keyed = KeyedVectors(state["vector_size"])
vars(keyed).update(state)
result = keyed["2"], keyed.most_similar("2", topn=1)[0][0]
"""
    vector, nearest = in_gensim(code, tmp_path, state=vars(model.to_keyed_vectors()))
    assert_array_equal(vector, model.vectors(2))
    assert nearest == str(model.most_similar(2, k=1)[0][0])


def test_keyed_vectors_refuse_ids_that_would_share_a_key(stand_in):
    with pytest.raises(ValueError, match="both have the key '7'"):
        fit([7, 7], [7, 8], bipartite=True).to_keyed_vectors()


def test_without_gensim_the_error_gives_the_route_through_a_file(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(ImportError, match=r"save_vectors.*load_word2vec_format"):
        fit([0, 1], [1, 2]).to_keyed_vectors()


@pytest.mark.gensim
def test_analogies_agree_with_gensim(tmp_path):
    rng = np.random.default_rng(0)
    stems, forms = rng.normal(size=(30, 1, 12)), rng.normal(size=(2, 12))
    vectors = (stems + forms).reshape(60, 12) + rng.normal(0, 0.5, (60, 12))
    words = [f"w{stem}{form}" for stem in range(30) for form in "xy"]
    words += [word.upper() for word in words[:20]]
    vectors = np.vstack([vectors, vectors[:20] + rng.normal(0, 0.3, (20, 12))])
    lines = [f"w{a}x w{a}Y w{b}x w{b}y\n" for a in range(32) for b in range(a)]
    path = tmp_path / "questions.txt"
    path.write_text("".join([": one\n", *lines[:200], ": two\n", *lines[200:]]))
    code = """
keyed = KeyedVectors(12)
keyed.add_vectors(words, vectors)
result = {n: keyed.evaluate_word_analogies("questions.txt", restrict_vocab=n) for n in (50, 80)}
"""
    theirs = in_gensim(code, tmp_path, words=words, vectors=vectors)
    for limit, (accuracy, sections) in theirs.items():
        table = word_analogies((words, vectors), path, max_words=limit)
        assert table.correct.tolist() == [len(section["correct"]) for section in sections]
        assert 0.3 < table.loc["total", "accuracy"] == accuracy < 0.95
        assert table.questions.to_dict() == {"one": 200, "two": 296, "total": 496}
