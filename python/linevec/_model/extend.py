"""Vectors for vertices that arrive after the fit."""

import reprlib
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _native
from .._graph.arrivals import Arrivals
from .._graph.columns import weight_column
from .._graph.graph import data_of
from .similar import caller

if TYPE_CHECKING:
    from .model import Model, Vectors


def transform(model: Model, rows: Any, n_jobs: int | None) -> Vectors:
    from scipy.sparse import coo_array

    entries = coo_array(rows)
    if entries.shape[1:] != (len(model.ids),):
        raise ValueError(
            f"the rows must have a column for each of the {len(model.ids):,} fitted vertices, got "
            f"shape {entries.shape}"
        )
    weights = weight_column(entries.data, "the rows")
    new = Arrivals(np.arange(entries.shape[0]), entries.row, entries.col, weights)
    return embed(model, new, "rows", n_jobs)


def embed(model: Model, new: Arrivals, noun: str, n_jobs: int | None) -> Vectors:
    names, added, known, weights, inward = new[:5]
    shape = len(names), model.options.dim
    if shape[0] * shape[1] > 2**22:
        _native.check_memory(f"{shape[0]:,} new vectors", 4.0 * shape[0] * shape[1])
    vectors = np.empty(shape, np.float32)
    links = *(np.require(end, np.int32, ["C", "A"]) for end in (added, known)), weights, inward
    arguments = data_of(model.graph).c(), model.c(), len(added), *links, len(vectors), vectors
    caller(20_000 * vectors.size + 1000 * len(added))(
        "linevec_embed_new", *arguments, n_jobs=n_jobs
    )
    stranded = names[~vectors.any(axis=1)]
    if len(stranded):
        warnings.warn(
            f"{len(stranded):,} of the {len(names):,} {noun} have no known neighbour, and get "
            f"zeros: {reprlib.repr(stranded[:7].tolist())}",
            stacklevel=4,
        )
    return vectors
