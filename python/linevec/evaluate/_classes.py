"""Node classification, by the protocol of the DeepWalk and LINE papers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.utils import gen_batches
from sklearn.utils.parallel import Parallel, delayed

from .._native.checks import check_count
from .._native.threads import thread_count
from ._inputs import as_embedding, check_share, generator, labelled_rows

_MAX_LABELS = 10_000


def node_classification(
    embedding: Any,
    nodes: Any,
    labels: Any,
    *,
    train_shares: float | Sequence[float] = (0.1, 0.5, 0.9),
    n_repeats: int = 5,
    side: str | None = None,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> pd.DataFrame:
    """Score how well the vectors predict labels, of which a node may have several.

    One logistic regression a label is trained on the unit vectors of a random share of the
    labelled nodes. Each other node is given as many labels as it really has, the likeliest first.

    Parameters
    ----------
    embedding : fitted LINE or (ids, vectors)
    nodes, labels : columns of equal length
        A node with several labels is repeated, or has a list. Missing labels are skipped.
    train_shares : float or sequence of floats, default (0.1, 0.5, 0.9)
    n_repeats : int, default 5
        Random splits at each share.
    side : "source" or "target", optional
        The side of `nodes` in a bipartite graph.
    n_jobs : int, optional
        Threads; every usable core by default. The result does not depend on it.
    random_state : int, RandomState or None, default 0

    Returns
    -------
    DataFrame
        A row for each `train_share`: the mean `micro_f1` and `macro_f1`, and their standard
        deviations over the splits, `micro_f1_std` and `macro_f1_std`.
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

    cuts = [int(share * len(x)) for share in shares]
    if min(cuts) < 2:
        raise ValueError(
            f"a share of {min(shares)} of the {len(x):,} labelled nodes leaves fewer than 2 to "
            "train on: raise train_shares"
        )
    rng = generator(random_state)
    scores = np.empty((len(cuts), n_repeats, 2))
    with Parallel(thread_count(n_jobs) or -1, require="sharedmem") as parallel:
        for repeat in range(n_repeats):
            order = rng.permutation(len(x))
            for at, cut in enumerate(cuts):
                train, test = order[:cut], order[cut:]
                x_train, y_train = x[train].astype(float), y[train].tocsc()
                planes = parallel(delayed(_plane)(x_train, y_train, j) for j in range(len(names)))
                scores[at, repeat] = _f1(x[test], y[test], np.array(planes))
    return pd.DataFrame(
        np.hstack([scores.mean(axis=1), scores.std(axis=1)]),
        index=pd.Index(shares, name="train_share"),
        columns=["micro_f1", "macro_f1", "micro_f1_std", "macro_f1_std"],
    )


def _plane(x: NDArray[Any], y: Any, label: int) -> NDArray[Any]:
    """The coefficients and, last, the intercept of one label against the rest."""
    has = y[:, [label]].toarray().ravel()
    if has.all() or not has.any():
        return np.append(np.zeros(x.shape[1]), np.inf if has.any() else -np.inf)
    model = LogisticRegression(solver="liblinear", random_state=0).fit(x, has)
    return np.append(model.coef_, model.intercept_)


def _f1(x: NDArray[Any], y: csr_array, planes: NDArray[Any]) -> tuple[float, float]:
    """Micro-F1 and Macro-F1, the latter over the labels that are true or predicted somewhere."""
    right, either = np.zeros((2, len(planes)))
    for batch in gen_batches(len(x), 2**22 // len(planes)):
        truth = y[batch].toarray()
        ranking = np.argsort(-(x[batch] @ planes[:, :-1].T + planes[:, -1]), axis=1)
        chosen = np.empty_like(truth)
        np.put_along_axis(chosen, ranking, np.arange(len(planes)) < truth.sum(axis=1)[:, None], 1)
        right += 2 * (chosen & truth).sum(axis=0)
        either += chosen.sum(axis=0) + truth.sum(axis=0)
    return right.sum() / either.sum(), (right[either > 0] / either[either > 0]).mean()
