"""The writer of Parquet, CSV and TSV tables."""

import gzip

import numpy as np
import pyarrow.parquet as pq
import pytest

from linevec._model.tables import id_array, table_format, write_table


def write(path, *ids, **how):
    format = table_format(path)
    column = id_array(np.fromiter(ids, object), format)
    batches = ({"id": column[i : i + 1], "v": np.float32([[i, -0.1]])} for i in range(len(ids)))
    write_table(path, batches, format, **how)
    return path


def test_text_is_quoted_and_marked_only_where_it_must_be(tmp_path):
    cells = {
        "New York": "New York",
        "a,b": '"a,b"',
        'say "hi"\n': '"say ""hi""\n"',
        "": '""',
        "=1+1": "'=1+1",
        "'=1+1": "''=1+1",
        " @SUM(A1)": "' @SUM(A1)",
        "a;=1+1": '"a;=1+1"',
        "-5": "-5",
        "-5+5": "'-5+5",
        "'tis": "'tis",
    }
    rows = "".join(f"{cell},{i},-0.1\n" for i, cell in enumerate(cells.values()))
    assert write(tmp_path / "t.csv", *cells).read_text() == "id,v0,v1\n" + rows


def test_compressed_and_without_a_header(tmp_path):
    path = write(tmp_path / "t.tsv.gz", "a", "b\tc", header=False)
    assert gzip.decompress(path.read_bytes()) == b'a\t0\t-0.1\n"b\tc"\t1\t-0.1\n'


def test_parquet_keeps_types(tmp_path):
    table = pq.read_table(write(tmp_path / "t.parquet", b"a", b"=b"))
    assert table["id"].to_pylist() == [b"a", b"=b"]
    assert str(table["v"].type).startswith("fixed_size_list<")


@pytest.mark.parametrize("format", ["parquet", "csv"])
def test_a_failure_between_batches_keeps_the_old_file(tmp_path, format):
    def batches():
        yield {"n": np.arange(3)}
        raise KeyboardInterrupt

    (tmp_path / "t").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_table(tmp_path / "t", batches(), format)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
