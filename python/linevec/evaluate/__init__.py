"""Measures of an embedding's quality. Each returns a pandas DataFrame of shares from 0 to 1.

An `embedding` is a fitted `LINE`, or a pair (ids, vectors) such as `read_vectors` returns.
"""

from ._analogies import word_analogies
from ._classes import node_classification
from ._links import link_prediction
from ._split import split_edges

__all__ = ["link_prediction", "node_classification", "split_edges", "word_analogies"]
