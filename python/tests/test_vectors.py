import gzip
import os
import pickle
import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from linevec import Graph, read_vectors
from linevec._graph.ids import Ids
from linevec._model.exports import to_frame
from linevec._model.vectors import (
    check_ids,
    load_vectors,
    write_vectors,
)

NAMES = ["v.txt", "v.bin", "v.txt.gz", "v.bin.gz", "v.npz"]
WORDS = ["007", "7", "NA", "é", "東京", "a\N{NO-BREAK SPACE}b", "x" * 500]


def random_vectors(rows, columns=5):
    rng = np.random.default_rng(0)
    scale = 10.0 ** rng.integers(-9, 4, (rows, columns))
    return (rng.normal(size=(rows, columns)) * scale).astype(np.float32)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("values", [np.array([5, -1, 2**63 - 1]), np.array(WORDS, object)])
def test_round_trip_is_exact(tmp_path, name, values):
    vectors = random_vectors(len(values))
    write_vectors(tmp_path / name, Ids(values), np.asfortranarray(vectors))
    (tmp_path / name).rename(tmp_path / "unnamed")
    ids, found = read_vectors(tmp_path / "unnamed")
    assert_array_equal(ids, values, strict=True)
    assert_array_equal(found, vectors, strict=True)
    assert found.flags.writeable


def test_the_bytes_of_each_format(tmp_path):
    vectors = np.array([[0.1, -2], [1e-7, 0]], np.float32)
    for name in NAMES[:3]:
        write_vectors(tmp_path / name, Ids(["a", "b"]), vectors)
    text = b"2 2\na 0.1 -2\nb 1e-07 0\n"
    assert (tmp_path / "v.txt").read_bytes() == text
    assert gzip.decompress((tmp_path / "v.txt.gz").read_bytes()) == text
    assert (tmp_path / "v.bin").read_bytes() == b"2 2\na %b\nb %b\n" % tuple(map(bytes, vectors))


@pytest.mark.parametrize(
    ("ids", "cause"),
    [
        (Ids(["a", "New York"]), '"New York" has white space'),
        (Ids(["a", "b\n"]), "white space"),
        (Ids(["a", ""]), "empty"),
        (Ids(["a", "b\0"]), "not UTF-8"),
        (Ids(["a", "\ud800"]), "surrogate"),
        (Ids([7, "7"]), 'both be written as "7"'),
        (Ids([(0, 1), (0, 2)]), "white space"),
        (Ids([7, 7], sources=1), "two types"),
    ],
)
def test_ids_that_only_npz_can_hold(tmp_path, ids, cause):
    vectors = random_vectors(2)
    with pytest.raises(ValueError, match=rf"{cause}.*\.npz"):
        check_ids("v.bin", ids)
    with pytest.raises(ValueError, match=cause):
        write_vectors(tmp_path / "v.txt", ids, vectors)
    assert os.listdir(tmp_path) == []
    write_vectors(tmp_path / "v.npz", ids, vectors)
    found, _ = load_vectors(tmp_path / "v.npz")
    assert (found.values.tolist(), found.bounds) == (ids.values.tolist(), ids.bounds)


def test_npz_is_plain_numpy_both_ways(tmp_path):
    path, vectors = tmp_path / "v.npz", random_vectors(3)
    write_vectors(path, Ids(["u", "a", "b"], sources=1), vectors)
    with np.load(path) as arrays:
        assert (arrays["ids"].tolist(), arrays["n_sources"]) == (["u", "a", "b"], 1)
        assert_array_equal(arrays["vectors"], vectors)
    np.savez_compressed(path, ids=np.arange(3, dtype=np.int32), vectors=vectors.astype(float))
    assert_array_equal(read_vectors(path)[1], vectors, strict=True)


def test_one_long_id_does_not_pad_the_rest(tmp_path):
    ids = Ids([*map("n{}".format, range(999)), "x" * 100_000])
    write_vectors(tmp_path / "v.npz", ids, random_vectors(1000))
    assert (tmp_path / "v.npz").stat().st_size < 200_000
    assert_array_equal(read_vectors(tmp_path / "v.npz")[0], ids.values)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"x": [1]}, "needs the arrays ids and vectors"),
        ({"ids": np.array(["a"], object), "vectors": [[1.0]]}, "allow_pickle"),
        ({"ids": [1, 2], "vectors": [[1.0]]}, "2 ids for 1 rows"),
        ({"ids": [1, 1], "vectors": [[1.0], [2.0]]}, "distinct"),
        ({"ids": [1], "vectors": [[1.0]], "n_sources": 4}, "n_sources"),
    ],
)
def test_faulty_npz(tmp_path, arrays, cause):
    np.savez(tmp_path / "v.npz", **arrays)
    with pytest.raises(ValueError, match=rf"v\.npz: .*{cause}"):
        read_vectors(tmp_path / "v.npz")


@pytest.mark.parametrize("name", NAMES)
def test_a_truncated_file_is_an_error(tmp_path, name):
    path = tmp_path / name
    write_vectors(path, Ids(range(100)), random_vectors(100))
    path.write_bytes(path.read_bytes()[:600])
    with pytest.raises(ValueError, match=rf"{name}: .*(truncated|this one has)"):
        read_vectors(path)


def test_other_files_are_named(tmp_path):
    path = tmp_path / "v"
    with pytest.raises(FileNotFoundError):
        read_vectors(path)
    Graph.from_edges([1], [2]).save(path)
    with pytest.raises(ValueError, match="saved graph"):
        read_vectors(path)
    path.write_bytes(pickle.dumps([1]))
    with pytest.raises(ValueError, match="starts with the number of vectors"):
        read_vectors(path)


def test_format_overrides_the_name_and_the_contents(tmp_path):
    path = tmp_path / "v.json"
    vectors = np.frombuffer(b"0.25", np.float32).reshape(1, 1)
    with pytest.raises(ValueError, match="does not write"):
        write_vectors(path, Ids(["a"]), vectors)
    write_vectors(path, Ids(["a"]), vectors, "binary")
    assert read_vectors(path, "binary")[1] == vectors
    assert read_vectors(path)[1] == 0.25


@pytest.mark.skipif(os.name != "posix", reason="uses a named pipe")
@pytest.mark.parametrize("format", ["text", "npz"])
def test_writing_to_a_pipe(tmp_path, format):
    pipe, copy, vectors = tmp_path / "pipe", tmp_path / "copy", random_vectors(5000)
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: copy.write_bytes(pipe.read_bytes()), daemon=True)
    reader.start()
    write_vectors(pipe, Ids(range(5000)), vectors, format)
    reader.join()
    assert_array_equal(read_vectors(copy)[1], vectors)


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME" if os.name == "posix" else "USERPROFILE", str(tmp_path))
    write_vectors("~/v", Ids([4]), random_vectors(1))
    Graph.from_edges([1], [2]).save("~/g")
    assert sorted(os.listdir(tmp_path)) == ["g", "v"]
    assert (read_vectors("~/v")[0].tolist(), Graph.load("~/g").n_edges) == ([4], 1)


def test_to_frame():
    vectors = random_vectors(3)
    frame = to_frame(Ids([7, "7", (1, 2)]), vectors)
    assert frame.index.tolist() == [7, "7", (1, 2)]
    assert not np.shares_memory(frame.to_numpy(), vectors)
    frame = to_frame(Ids([7, 7, 8], sources=1), vectors)
    assert frame.index.names == ["side", "node"]
    assert_array_equal(frame.loc["target", :].loc[7], vectors[1])
