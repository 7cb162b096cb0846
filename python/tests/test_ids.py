import pickle

import numpy as np
import pandas as pd
import pytest

from linevec._graph.id_arrays import pack, unpack
from linevec._graph.ids import Ids

KINDS = [
    [3, 1, 2],
    [2**62, -(2**63), 5],
    ["é", "", "a\0b"],
    ["\ud800", "a", "b"],
    [(1, ("a", None)), b"\xff", 2**70, 1.5, "7", 7],
]


@pytest.mark.parametrize("values", KINDS)
def test_round_trips(values):
    ids = Ids(values)
    for copy in ids, pickle.loads(pickle.dumps(ids)), Ids.adopt(unpack(pack(ids.lists))):
        assert repr(copy.values.tolist()) == repr(values)
        assert not copy.values.flags.writeable
        assert copy.rows(values[::-1]).tolist() == list(range(len(values)))[::-1]
        assert copy.find([-1, 2**63 - 1]).tolist() == [-1, -1]
        assert copy.find(["?", None, np.nan, values[1]]).tolist() == [-1, -1, -1, 1]
        assert copy.find([]).tolist() == []


def test_look_ups_leave_the_pickle_alone():
    ids = Ids.adopt(unpack(pack(Ids(["a", "b"]).lists)))
    before = pickle.dumps(ids)
    ids.rows(["a"])
    assert pickle.dumps(ids) == before


def test_one_id_or_several():
    assert Ids([4, 5]).rows(np.int32(5)).shape == Ids([4, 5]).rows(np.array(5)).shape == ()
    assert Ids(["ab", "a", "b"]).rows("ab").tolist() == 0
    assert Ids([4, 5]).rows((5, 4)).tolist() == [1, 0]
    assert Ids([4, 5, (5, 4)]).rows((5, 4)).tolist() == 2
    assert Ids([(4, 5), (5, 4)]).rows(pd.MultiIndex.from_tuples([(5, 4)])).tolist() == [1]
    assert Ids([4, 5]).find(np.array([5.0, 4.5, np.nan])).tolist() == [1, -1, -1]


@pytest.mark.parametrize(
    ("values", "wanted", "message"),
    [
        ([7], "7", "unknown id '7': the graph has the integer 7, not the string '7'"),
        (["7"], np.array([7]), "unknown id 7: the graph has the string '7', not the integer 7"),
        ([1], [1, 2, 3], r"unknown id 2 \(2 of the 3 given are unknown\)"),
    ],
)
def test_unknown_ids_are_named(values, wanted, message):
    with pytest.raises(KeyError, match=message):
        Ids(values).rows(wanted)


def test_sides():
    ids = Ids([7, 8, 7, 9], 2)
    assert ids.find([7, 8, 9], "source").tolist() == [0, 1, -1]
    assert ids.find([7, 8, 9], "target").tolist() == [2, -1, 3]
    assert Ids([1, "a"], 1).find(["a", 1, 2]).tolist() == [1, 0, -1]
    with pytest.raises(ValueError, match="every id needs its side, because the id 7 is on both"):
        ids.rows([8])
    with pytest.raises(KeyError, match="it is on the target side"):
        ids.rows(9, "source")
    with pytest.raises(ValueError, match="side must be"):
        ids.rows(9, "left")


def test_text():
    text, ends = Ids([-12, "é"]).to_text()
    assert (text.tobytes(), ends.tolist()) == ("-12é".encode(), [3, 5])


@pytest.mark.parametrize(
    "arrays",
    [
        {},
        {"int_ids": np.zeros(2)},
        {"id_text": b"ab", "id_ends": np.array([3])},
        {"id_text": b"ab", "id_ends": np.array([3, 2])},
        {"id_text": b"\xff", "id_ends": np.array([1])},
        {"id_text": "é".encode(), "id_ends": np.array([1, 2])},
        {"id_json": b"7"},
        {"id_json": b"[{}]"},
        {"id_json": b"[" * 100_000},
    ],
)
def test_damaged_arrays(arrays):
    arrays = {k: np.frombuffer(v, np.uint8) if type(v) is bytes else v for k, v in arrays.items()}
    with pytest.raises(ValueError):
        unpack(arrays)
