"""Precision, recall and NDCG of ranked lists."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._graph.columns import id_column
from .._native import check_count
from ._inputs import check_test


def score_rankings(
    test: Any, ids: Any, offered: Any, *, k: int | Sequence[int] = 10
) -> pd.DataFrame:
    """Score any method's recommendations against held-out edges.

    Parameters
    ----------
    test : DataFrame with columns `source` and `target`
        What each source went on to choose. Every source must be among `ids`.
    ids : column of n distinct ids
        Those who were offered something. Any without a test edge is left out of the means.
    offered : array of shape (n, m)
        Row i has the ids offered to `ids[i]`, best first, as `recommend` returns them. None fills
        a short row, and an id counts only where it first appears in a row.
    k : int or sequence of ints, default 10
        How many of each row to count.

    Returns
    -------
    DataFrame
        A row for each `k`, with the means over the sources of `precision`, `recall` and `ndcg`.
        Precision is the share of the top k that are test edges, and recall the share of the test
        edges that are in the top k. NDCG sums 1 / log₂(1 + place) over those, as a share of the
        best possible sum.

    Examples
    --------
    >>> import pandas as pd
    >>> from linevec import evaluate
    >>> test = pd.DataFrame({"source": ["ann", "ann"], "target": ["tea", "jam"]})
    >>> evaluate.score_rankings(test, ["ann"], [["tea", "egg", "jam"]], k=[1, 3]).round(2)
       precision  recall  ndcg
    k
    1       1.00     0.5  1.00
    3       0.67     1.0  0.92
    """
    cuts, (source, target) = check_cuts(k), check_test(test)
    askers, offered = pd.Index(id_column(ids, "ids").expand()), np.asarray(offered, object)
    if offered.ndim != 2 or len(offered) != len(askers):
        raise ValueError(
            f"offered must have a row for each of the {len(askers):,} ids, "
            f"got shape {offered.shape}"
        )
    if not askers.is_unique:
        raise ValueError(f"ids must be distinct, got {askers[askers.duplicated()][0]!r:.200} twice")
    asker = askers.get_indexer(source)
    if asker.min() < 0:
        raise ValueError(f"the source {source.item(asker.argmin())!r:.200} of test is not in ids")

    item, items = pd.factorize(target)
    wanted = np.unique(asker * len(items) + item)
    codes = pd.Index(items, dtype=object).get_indexer(offered.ravel()).reshape(offered.shape)
    pairs = np.where(codes < 0, -1, np.arange(len(askers))[:, None] * len(items) + codes).ravel()
    hits = (np.isin(pairs, wanted) & ~pd.Index(pairs).duplicated()).reshape(offered.shape)
    count = np.bincount(wanted // len(items), minlength=len(askers))
    return score_hits(hits[count > 0], count[count > 0], cuts)


def score_hits(hits: NDArray[np.bool_], wanted: NDArray[Any], cuts: list[int]) -> pd.DataFrame:
    """The table for rankings in which `hits` marks some of each query's `wanted` items."""
    gain = 1 / np.log2(2 + np.arange(max(hits.shape[1], wanted.max())))
    rows = []
    for k in cuts:
        top = hits[:, :k]
        found, ideal = top.sum(axis=1), gain[:k].cumsum().take(wanted - 1, mode="clip")
        ndcg = top @ gain[: top.shape[1]] / ideal
        rows.append([found.mean() / k, (found / wanted).mean(), ndcg.mean()])
    return pd.DataFrame(rows, pd.Index(cuts, name="k"), ["precision", "recall", "ndcg"])


def check_cuts(k: Any) -> list[int]:
    cuts = list(k) if np.iterable(k) else [k]
    return list(dict.fromkeys(check_count("k", cut) for cut in cuts or [k]))
