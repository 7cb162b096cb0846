"""Vectors for vertices that arrive after the fit."""

import os
import reprlib
import warnings
from pathlib import Path
from typing import Any

import numpy as np
lazy from scipy.sparse import coo_array

from .. import _native
from .._graph.arrivals import Arrivals
from .._graph.columns import weight_column
from .model import Model, Vectors


def transform(model: Model, rows: Any, n_jobs: int | None) -> Vectors:
    entries = coo_array(rows)
    if entries.shape[1:] != (len(model.ids),):
        raise ValueError(
            f"the rows must have a column for each of the {len(model.ids):,} fitted vertices, got "
            f"shape {entries.shape}"
        )
    weights = weight_column(entries.data, "the rows")
    new = Arrivals(np.arange(entries.shape[0]), entries.row, entries.col, weights)
    return embed(model, new, n_jobs, "rows")


def embed(model: Model, new: Arrivals, n_jobs: int | None, noun: str = "new vertices") -> Vectors:
    shape = len(new.ids), model.options.dim
    if shape[0] * shape[1] > 2**22:
        _native.check_memory(f"{shape[0]:,} new vectors", 4.0 * shape[0] * shape[1])
    vectors = np.empty(shape, np.float32)
    arguments = *model.served(None, False), *c_links(new), len(vectors), vectors
    _native.caller(solving_cost(model, new))("linevec_embed_new", *arguments, n_jobs=n_jobs)
    warn_of_stranded(model, new, noun, "get zeros")
    return vectors


def c_links(new: Arrivals) -> tuple[Any, ...]:
    """The edges, as linevec_embed_new takes them."""
    ends = (np.require(end, np.int32, ["C", "A"]) for end in (new.added, new.known))
    return len(new.added), *ends, new.weights, new.inward


def solving_cost(model: Model, new: Arrivals) -> int:
    """About as long as this many multiplications."""
    return int(20_000 * len(new.ids) * model.options.dim + 1000 * len(new.added))


def warn_of_stranded(model: Model, new: Arrivals, noun: str, outcome: str) -> None:
    usable = (model.degree[new.known] > 0) & (new.weights is None or new.weights > 0)
    stranded = new.ids[np.bincount(new.added[usable], minlength=len(new.ids)) == 0]
    if len(stranded):
        warnings.warn(
            f"{len(stranded):,} of the {len(new.ids):,} {noun} have no known neighbour, and "
            f"{outcome}: {reprlib.repr(stranded[:7].tolist())}",
            skip_file_prefixes=(f"{Path(__file__).parents[1]}{os.sep}",),
        )
