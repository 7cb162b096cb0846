"""Vectors in Parquet, CSV and TSV, and the types of vertex in those and in .npz."""

import datetime
import uuid

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_array_equal

from linevec import read_vectors
from linevec._graph.id_list import IdList
from linevec._graph.ids import Ids
from linevec._model import vector_tables
from linevec._model.exports import to_frame
from linevec._model.vectors import check_ids, load_vectors, write_vectors
from linevec.cli import main

NAMES = ["v.parquet", "v.csv", "v.tsv", "v.csv.gz", "v.npz"]
AWKWARD = ["New York", "=1+1", "'=1+1", "''", "-5", "007", "NA", "", " ", 'a,"b";\t\r\nc', "é\0"]


def typed(**lists):
    return Ids.joined([Ids(ids).lists[0] for ids in lists.values()], lists)


def vectors_for(ids):
    """Any bits that are a finite float."""
    bits = np.random.default_rng(0).integers(0, 2**32, (len(ids), 3), np.uint32)
    return np.nan_to_num(bits.view(np.float32))


def round_trip(path, ids):
    vectors = vectors_for(ids)
    write_vectors(path, ids, vectors)
    found, values = load_vectors(path.rename(path.with_name("nameless")))
    assert_array_equal(values, vectors, strict=True)
    assert values.flags.c_contiguous and values.flags.writeable
    return found


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "ids",
    [
        Ids(AWKWARD),
        Ids(["é", "", "a𝄞b", "日本"]),
        Ids([5, -(2**63), 0]),
        Ids([7, 7, 8], 1),
        typed(user=[7, -1], city=AWKWARD, **{"=type": [7]}),
    ],
)
def test_ids_and_types_come_back(tmp_path, monkeypatch, name, ids):
    monkeypatch.setattr(vector_tables, "_BATCH_VALUES", 12)
    found = round_trip(tmp_path / name, ids)
    assert (found.values.tolist(), found.values.dtype) == (ids.values.tolist(), ids.values.dtype)
    assert (found.types, found.bounds) == (ids.types, ids.bounds)


@pytest.mark.parametrize(
    "values",
    [
        ["1", "2"],
        [b"\xff", b"a"],
        [(0, 1), (0, 2)],
        [0.5, 2.5],
        [uuid.UUID(int=1), uuid.UUID(int=2)],
    ],
)
def test_parquet_keeps_what_text_cannot(tmp_path, values):
    assert round_trip(tmp_path / "v.parquet", Ids(values)).values.tolist() == values


@pytest.mark.parametrize("name", ["v.parquet", "v.npz"])
def test_a_type_of_digits_stays_text_and_an_attribute(tmp_path, name):
    lists = IdList(np.array([7])), IdList(np.array(["7"], object))
    found = round_trip(tmp_path / name, Ids.joined(lists, ["user", "zip"], {"zip": 1}))
    assert (found.values.tolist(), found.attributes) == ([7, "7"], {"zip": 1})


def test_other_ids_are_written_as_text_unless_two_would_be_alike(tmp_path):
    found = round_trip(tmp_path / "v.csv", Ids([datetime.date(2020, 1, 2), (1, "a"), 2**70]))
    assert found.values.tolist() == ["2020-01-02", "(1, 'a')", str(2**70)]
    with pytest.raises(ValueError, match="both be written as '7'"):
        check_ids("v.parquet", Ids([7, "7"]))


def test_the_layout_that_other_tools_see(tmp_path):
    ids, vectors = typed(user=[7], item=["=1+1"]), np.float32([[0.1, -2], [1e-7, np.inf]])
    for name in "v.csv", "v.parquet":
        write_vectors(tmp_path / name, ids, vectors)
    assert (tmp_path / "v.csv").read_text() == "id,type,v0,v1\n7,user,0.1,-2\n'=1+1,item,1e-7,inf\n"
    table = pq.read_table(tmp_path / "v.parquet")
    assert table.column_names == ["id", "type", "vector"]
    assert table["vector"].type == pa.list_(pa.float32(), 2)
    found, values = read_vectors(tmp_path / "v.parquet", side="user")
    assert found.dtype == np.int64 and found.tolist() == [7]
    assert_array_equal(values, vectors[:1])


@pytest.mark.parametrize(
    "save",
    [
        lambda frame, path: frame.to_csv(path),
        lambda frame, path: frame.to_csv(
            path, sep=";", lineterminator="\r\n", encoding="utf-8-sig"
        ),
        lambda frame, path: frame.reset_index().to_csv(path, sep="\t", compression="gzip"),
        lambda frame, path: frame.rename(columns=str).to_parquet(path),
        lambda frame, path: (
            frame.apply(list, axis=1).rename("embedding").to_frame().to_parquet(path)
        ),
    ],
)
def test_tables_that_pandas_saved_in_any_order(tmp_path, save):
    ids, vectors = typed(user=[7, 8], item=[7, 9]), np.arange(8, dtype=np.float32).reshape(4, 2)
    save(to_frame(ids, vectors).iloc[[0, 2, 1, 3]], tmp_path / "v")
    found, values = load_vectors(tmp_path / "v")
    assert (found.values.tolist(), found.types) == ([7, 8, 7, 9], ("user", "item"))
    assert_array_equal(values, vectors, strict=True)


@pytest.mark.parametrize(
    "text",
    [
        "type, id, v0, v1\nuser, 7, 0.5, -1\n",
        "ID;Type;V1;V2\r\n7;user;0,5;-1\r\n;;;\r\n",
        '\n"","side","label","dim_1","dim_0"\n  \n"7","user","x",-1,5e-1',
    ],
)
def test_a_table_as_people_and_spreadsheets_save_it(tmp_path, text):
    (tmp_path / "v.csv").write_text(text)
    ids, vectors = read_vectors(tmp_path / "v.csv", side="user")
    assert (ids.tolist(), vectors.tolist()) == ([7], [[0.5, -1]])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,0.5,1\n", "needs a header"),
        ("id,v0,v2\na,1,2\n", "without a gap"),
        ("name,tag,v0\na,b,1\n", 'named "id"'),
        ("id,v0\na,1\nb,x\n", "Row #3.*'x'"),
        ("id,v0\na,1\nb,\n", "row 2 lacks a value"),
        ("id,type,v0\na,user,1\nTotal,,1\n", "row 2 has no type"),
        ("id,v0,v1\na,1,2\nb,1\n", "Row #3.*3 columns"),
        ("id,v0\na,1\na,2\n", "'a' occurs more than once"),
        ("id,v0\n", "no rows"),
    ],
)
def test_a_faulty_csv_file_is_explained(tmp_path, text, cause):
    (tmp_path / "v.csv").write_text(text)
    with pytest.raises(ValueError, match=rf"v\.csv: .*{cause}"):
        read_vectors(tmp_path / "v.csv")


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"id": [1, 2], "vector": [[1.0], [1.0, 2.0]]}, "row 2 has 2 values"),
        ({"id": [1, 2], "vector": [[1.0], None]}, "row 2 has 0 values"),
        ({"id": [1, 2], "vector": [[1.0], [None]]}, "row 2 lacks a value"),
        ({"id": ["a", None], "vector": [[1.0], [2.0]]}, "missing"),
        ({"id": [1, 2], "type": ["a", None], "vector": [[1.0], [2.0]]}, "row 2 has no type"),
        ({"id": [1], "v0": ["x"]}, "numbers"),
        ({"source": [1], "target": [2]}, "lists of floats"),
    ],
)
def test_a_faulty_parquet_file_is_explained(tmp_path, columns, cause):
    pd.DataFrame(columns).to_parquet(tmp_path / "v")
    with pytest.raises(ValueError, match=cause):
        read_vectors(tmp_path / "v")


@pytest.mark.parametrize("name", ["v.parquet", "v.npz"])
def test_a_changed_value_is_caught(tmp_path, name):
    path, vectors = tmp_path / name, vectors_for(range(9000))
    write_vectors(path, Ids(range(9000)), vectors)
    path.write_bytes(path.read_bytes().replace(vectors[5000].tobytes(), bytes(12)))
    with pytest.raises(ValueError, match="damaged"):
        read_vectors(path)


def test_a_type_that_differs_by_spaces_is_refused(tmp_path):
    (tmp_path / "v.csv").write_text("id,type,v0\n1,user,0.5\n2, user ,0.5\n")
    with pytest.raises(ValueError, match="row 2 has the type ' user ', and others 'user'"):
        read_vectors(tmp_path / "v.csv")


def test_info_does_not_take_numbered_ends_for_vectors(tmp_path, capsys):
    (tmp_path / "e.csv").write_text("id,node1,node2\n0,5,6\n1,6,7\n2,7,5\n")
    assert main(["info", f"{tmp_path}/e.csv"]) == 1
    assert "--source node1 --target node2" in capsys.readouterr().err


def test_hashed_ids_stay_integers_in_parquet(tmp_path):
    write_vectors(tmp_path / "v.parquet", Ids([2**64 - 1, 5]), np.eye(2))
    assert read_vectors(tmp_path / "v.parquet")[0].tolist() == [2**64 - 1, 5]
