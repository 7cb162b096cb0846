"""Logistic regressions of many labels, each against the rest, solved together."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import minimize
from scipy.sparse import csr_array
from sklearn.utils import gen_batches

MARGINS_AT_ONCE = 2**22  # bounds the memory of a block of nodes by labels


def fit_planes(x: NDArray[Any], y: csr_array) -> NDArray[np.float64]:
    """A column for each label: its coefficients and, last, its intercept.

    Each minimises the log loss plus half of its squared length. The intercept is penalised like
    the rest, as in the papers that set this protocol. A label that all rows have, or none, gets an
    infinite intercept.
    """
    x = np.column_stack([x, np.ones(len(x))])
    count = y.sum(axis=0)
    planes = np.zeros((x.shape[1], len(count)))
    planes[-1] = np.where(count > 0, np.inf, -np.inf)
    mixed = np.flatnonzero((count > 0) & (count < len(x)))
    if not len(mixed):
        return planes

    # Steps are taken where a typical label's Hessian is the identity, so that few are needed.
    share = count[mixed] / len(x)
    hessian = np.mean(share * (1 - share)) * (x.T @ x) + np.eye(x.shape[1])
    basis = solve_triangular(cholesky(hessian), np.eye(x.shape[1]))
    for batch in gen_batches(len(mixed), max(1, MARGINS_AT_ONCE // len(x))):
        planes[:, mixed[batch]] = _solve(x, y[:, mixed[batch]].toarray(), basis)
    return planes


def _solve(x: NDArray[Any], y: NDArray[np.bool_], basis: NDArray[Any]) -> NDArray[Any]:
    """The labels' losses add up, so one matrix product serves a step of them all."""
    shape, wrong_way = (x.shape[1], y.shape[1]), np.where(y, -1.0, 1.0)

    def loss(flat: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        planes = basis @ flat.reshape(shape)
        error = wrong_way * (x @ planes)
        small = np.exp(-np.abs(error))  # cannot overflow
        total = np.maximum(error, 0).sum() + np.log1p(small).sum() + np.square(planes).sum() / 2
        slope = wrong_way * np.where(error > 0, 1, small) / (1 + small)
        return total, (basis.T @ (x.T @ slope + planes)).ravel()

    limits = {"gtol": 1e-3, "ftol": 0}
    found = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=limits)
    return np.asarray(basis @ found.x.reshape(shape))
