"""A graph's part of a saved file. Go has the format; this converts to and from its terms."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from .. import _native
from .._native import abi
from .data import GraphData, Relation
from .id_arrays import pack, unpack_by_type
from .id_list import IdList
from .ids import Ids, c_array


def save(
    path: _native.StrPath,
    data: GraphData,
    model: abi.Model | None = None,
    parameters: bytes | None = None,
) -> None:
    """Write a graph, or with `model` a model, whole or not at all."""
    _native.verify_mapped(data.offsets)
    lists = c_array(abi.Ids, [_c_ids(part) for part in data.ids.lists])
    with _native.c_path(path) as name:
        _native.call(
            "linevec_save", name, abi.Saved(data.c(), len(lists), lists, model, parameters)
        )


def restore(saved: _native.Saved) -> GraphData:
    """The graph in a file."""
    schema, arrays = saved.header["graph"], saved.arrays
    ids = _ids(schema["types"], arrays)

    def graph(suffix: str, directed: bool, *rest: Any) -> GraphData:
        entries = arrays[f"offsets{suffix}"], arrays[f"targets{suffix}"]
        return GraphData(*entries, arrays.get(f"weights{suffix}"), directed, ids, *rest)

    relations = tuple(
        Relation(
            ids.types[r["source"]],
            r["name"],
            ids.types[r["target"]],
            r["directed"],
            float(r["share"]),
            graph(f".{i}", r["directed"]) if f"offsets.{i}" in arrays else None,
        )
        for i, r in enumerate(schema["relations"])
    )
    return graph("", schema["directed"], "", relations)


def _c_ids(ids: IdList) -> abi.Ids:
    arrays = pack([ids])
    listed = arrays["id_json"].tobytes() if "id_json" in arrays else None
    return abi.Ids(len(ids), *map(arrays.get, ("int_ids", "id_text", "id_ends")), listed)


def _ids(types: list[dict[str, Any]], arrays: Mapping[str, NDArray[Any]]) -> Ids:
    lists = unpack_by_type(arrays, [t["vertices"] for t in types] or [len(arrays["offsets"]) - 1])
    attributes = {t["name"]: t["kind"] for t in types if t["kind"] != abi.ENTITIES}
    return Ids.joined(lists, [t["name"] for t in types], attributes)
