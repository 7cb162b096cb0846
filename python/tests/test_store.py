import json
import struct
import zlib

import numpy as np
import pytest

from linevec._native import store as _store

ARRAYS = {
    "odd": np.arange(7, dtype=np.uint8),
    "matrix": np.arange(60, dtype=np.float32).reshape(12, 5),
    "strided": np.arange(60).reshape(12, 5)[::2, 1:3],
    "fortran": np.asfortranarray(np.arange(12.0).reshape(3, 4)),
    "scalar": np.array(3),
    "flags": np.array([True, False]),
    "empty": np.empty((0, 4), np.float32),
}


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "saved"
    _store.write(path, "model", 1, {"seed": np.int64(3), "name": "é"}, ARRAYS)
    return path


def by_hand(header, data=b""):
    """A file laid out as docs/files.md says."""
    text = json.dumps(header).encode()
    head = b"\x89LINEVEC" + b"graph".ljust(16, b"\0")
    head += struct.pack("<III", 1, len(text), zlib.crc32(text)) + text
    return head + bytes(-len(head) % 64) + data


@pytest.mark.parametrize("mmap", [True, False])
@pytest.mark.parametrize("chunk", [16, 1 << 20])
def test_round_trip(tmp_path, monkeypatch, mmap, chunk):
    monkeypatch.setattr(_store, "_CHUNK", chunk)
    _store.write(tmp_path / "f", "model", 1, {"seed": np.int64(3), "name": "é"}, ARRAYS)
    meta, arrays = _store.read(tmp_path / "f", "model", 2, mmap=mmap)
    assert meta == {"seed": 3, "name": "é"}
    assert list(arrays) == list(ARRAYS)
    for name, array in arrays.items():
        np.testing.assert_array_equal(array, ARRAYS[name], strict=True)
        assert array.flags.writeable != mmap
        assert not (mmap and array.size) or array.ctypes.data % 64 == 0


def test_reads_the_documented_layout(tmp_path):
    header = {"meta": {}, "arrays": [{"name": "a", "dtype": "<i4", "shape": [2]}]}
    (tmp_path / "f").write_bytes(by_hand(header, struct.pack("<ii", 5, -6)))
    assert _store.read(tmp_path / "f", "graph", 1)[1]["a"].tolist() == [5, -6]


def test_saving_over_a_mapped_file(saved):
    _, mapped = _store.read(saved, "model", 1)
    _store.write(saved, "model", 1, {}, {"matrix": mapped["matrix"][::-1]})
    np.testing.assert_array_equal(mapped["matrix"], ARRAYS["matrix"])
    np.testing.assert_array_equal(
        _store.read(saved, "model", 1)[1]["matrix"], mapped["matrix"][::-1]
    )


def test_every_truncation_is_named(saved):
    whole = saved.read_bytes()
    for size in range(0, len(whole), 7):
        saved.write_bytes(whole[:size])
        with pytest.raises(ValueError, match="is truncated"):
            _store.read(saved, "model", 1)


def test_every_damaged_header_byte_is_caught(saved):
    whole = saved.read_bytes()
    for place in range(whole.index(b"]}]}") + 4):
        saved.write_bytes(whole[:place] + bytes([whole[place] ^ 0x44]) + whole[place + 1 :])
        with pytest.raises(ValueError, match=saved.name):
            _store.read(saved, "model", 1)


def test_other_kinds_and_newer_versions(saved):
    assert _store.kind_of(saved) == "model"
    with pytest.raises(ValueError, match="holds a linevec model, not a graph"):
        _store.read(saved, "graph", 1)
    _store.write(saved, "model", 2, {}, {})
    with pytest.raises(ValueError, match=r"newer linevec.*version 2"):
        _store.read(saved, "model", 1)
    saved.write_text("a b\n")
    assert _store.kind_of(saved) is None
    with pytest.raises(ValueError, match="not a model saved by linevec"):
        _store.read(saved, "model", 1)


@pytest.mark.parametrize(
    ("dtype", "shape", "fault"),
    [
        ("<f4", [10**12, 10**6], "truncated"),
        ("<f4", [-1], "damaged"),
        ("<f4", [1.0], "damaged"),
        ("<f4", 1, "damaged"),
        ("|O", [1], "damaged"),
    ],
)
def test_impossible_arrays_are_refused(tmp_path, dtype, shape, fault):
    header = {"meta": {}, "arrays": [{"name": "a", "dtype": dtype, "shape": shape}]}
    (tmp_path / "f").write_bytes(by_hand(header, bytes(8)))
    with pytest.raises(ValueError, match=fault):
        _store.read(tmp_path / "f", "graph", 1, mmap=False)


def test_objects_are_not_written(tmp_path):
    with pytest.raises(TypeError, match="ids is object"):
        _store.write(tmp_path / "f", "graph", 1, {}, {"ids": np.array(["a"], object)})
