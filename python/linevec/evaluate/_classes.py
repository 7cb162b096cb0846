"""Node classification, by the protocol of the DeepWalk and LINE papers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.utils import gen_batches
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import threadpool_limits

from .._native import check_count, is_integer, thread_count
from ._inputs import as_embedding, check_share, generator, labelled_rows
from ._logistic import MARGINS_AT_ONCE, fit_planes

_MAX_LABELS = 10_000


def node_classification(
    embedding: Any,
    nodes: Any,
    labels: Any,
    *,
    train_shares: float | Sequence[float] = (0.1, 0.5, 0.9),
    n_repeats: int = 5,
    train_nodes: Any = None,
    side: str | None = None,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> pd.DataFrame:
    """Score how well the vectors predict labels, of which a node may have several.

    One logistic regression a label is trained on the unit vectors of a random share of the
    labelled nodes. Each other node is given as many labels as it really has, the likeliest first.
    This is the usual protocol, and scores higher than a classifier that must also guess how many.
    The L2 penalty is 1, and includes the intercept. There may be up to 10,000 distinct labels.

    Parameters
    ----------
    embedding : fitted LINE or (ids, vectors)
    nodes, labels : columns of equal length
        A node with several labels is repeated, or has a list. Missing labels are skipped.
    train_shares : float or sequence of floats, default (0.1, 0.5, 0.9)
    n_repeats : int, default 5
        Random splits at each share.
    train_nodes : column of ids, optional
        For one split of your own in place of the random ones: train on these, and test on the
        other labelled nodes.
    side : str, optional
        The type of `nodes`, in a graph with several.
    n_jobs : int, optional
        Threads; every usable core by default. The result does not depend on it.
    random_state : int, RandomState or None, default 0

    Returns
    -------
    DataFrame
        A row for each `train_share`: the mean `micro_f1` and `macro_f1`, and their standard
        deviations over the splits, `micro_f1_std` and `macro_f1_std`. With one label a node,
        Micro-F1 is the accuracy. Macro-F1 averages over the labels that are true or predicted for
        some test node.

    Examples
    --------
    >>> import networkx as nx
    >>> from linevec import LINE, evaluate
    >>> model = LINE(16, random_state=0).fit(nx.ring_of_cliques(4, 20))
    >>> clique = model.nodes_ // 20
    >>> table = evaluate.node_classification(model, model.nodes_, clique, train_shares=0.5)
    >>> bool(table.loc[0.5, "micro_f1"] > 0.9)
    True
    """
    check_count("n_repeats", n_repeats)
    shares = np.ravel(train_shares).tolist()
    for share in shares or [train_shares]:
        check_share("each of train_shares", share)
    found = as_embedding(embedding)
    labelled = labelled_rows(found.ids, nodes, labels, side)
    # In the order given, so that two embeddings of the same nodes meet the same splits.
    (node, rows), (label, names) = pd.factorize(labelled.index), pd.factorize(labelled)
    if not 2 <= len(names) <= _MAX_LABELS:
        raise ValueError(f"there must be 2 to {_MAX_LABELS:,} distinct labels, got {len(names):,}")
    x, y = found.unit(rows.to_numpy()), csr_array((np.ones(len(node), bool), (node, label)))

    if train_nodes is None:
        cuts = [int(share * len(x)) for share in shares]
        if min(cuts) < 2:
            raise ValueError(
                f"a share of {min(shares)} of the {len(x):,} labelled nodes leaves fewer than 2 to "
                "train on: raise train_shares"
            )
        drawn = generator(random_state).integers(2**31)
        seed = int(random_state if is_integer(random_state) else drawn)
        orders = [np.random.default_rng([at, seed]).permutation(len(x)) for at in range(n_repeats)]
        splits = [np.split(order, [cut]) for cut in cuts for order in orders]
    else:
        chosen = rows.isin(np.ravel(found.ids.rows(train_nodes, side)))
        if not 2 <= chosen.sum() < len(x):
            raise ValueError(
                f"train_nodes must have at least 2 of the {len(x):,} labelled nodes, and leave 1 "
                f"to test, but has {chosen.sum():,}"
            )
        shares, splits = [chosen.mean()], [[np.flatnonzero(chosen), np.flatnonzero(~chosen)]]

    def score(train: NDArray[Any], test: NDArray[Any]) -> tuple[float, float]:
        return _f1(x[test], y[test], fit_planes(x[train], y[train]))

    with threadpool_limits(1, "blas"):  # each split has a thread
        parallel = Parallel(thread_count(n_jobs) or -1, require="sharedmem")
        scores = np.reshape(parallel(delayed(score)(*at) for at in splits), (len(shares), -1, 2))
    return pd.DataFrame(
        np.hstack([scores.mean(axis=1), scores.std(axis=1)]),
        index=pd.Index(shares, name="train_share"),
        columns=["micro_f1", "macro_f1", "micro_f1_std", "macro_f1_std"],
    )


def _f1(x: NDArray[Any], y: csr_array, planes: NDArray[Any]) -> tuple[float, float]:
    """Micro-F1 and Macro-F1, the latter over the labels that are true or predicted somewhere."""
    right, either = np.zeros((2, y.shape[1]))
    for batch in gen_batches(len(x), MARGINS_AT_ONCE // y.shape[1]):
        truth = y[batch].toarray()
        ranking = np.argsort(-(x[batch] @ planes[:-1] + planes[-1]), axis=1)
        chosen = np.empty_like(truth)
        np.put_along_axis(chosen, ranking, np.arange(y.shape[1]) < truth.sum(axis=1)[:, None], 1)
        right += 2 * (chosen & truth).sum(axis=0)
        either += chosen.sum(axis=0) + truth.sum(axis=0)
    return right.sum() / either.sum(), (right[either > 0] / either[either > 0]).mean()
