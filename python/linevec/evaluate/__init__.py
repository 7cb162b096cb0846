"""Measures of an embedding's quality. Each returns a pandas DataFrame of shares from 0 to 1.

An `embedding` is a fitted `LINE`, or a pair (ids, vectors) such as `read_vectors` returns.
"""

from ._analogies import word_analogies
from ._classes import node_classification
from ._links import link_prediction
from ._rankings import score_rankings
from ._split import new_edges, split_by_time, split_edges

__all__ = [
    "link_prediction",
    "new_edges",
    "node_classification",
    "score_rankings",
    "split_by_time",
    "split_edges",
    "word_analogies",
]
