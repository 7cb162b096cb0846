"""A default fit must end with sound vectors, whatever the graph."""

import numpy as np
import pytest

from linevec import LINE, Graph


def crawl(directories, pages, funnels, feeders):
    """Directories link to pages that link only to themselves, and feeders all link to a few."""
    page = np.arange(directories * pages)
    directory = len(page) + page % directories
    feeder = len(page) + directories + np.arange(funnels * feeders)
    funnel = feeder[-1] + 1 + feeder % funnels
    ends = np.r_[page, directory, feeder], np.r_[page, page, funnel]
    return Graph.from_edges(*ends, directed=True)


@pytest.mark.parametrize("width", [2, 16])
@pytest.mark.parametrize("shape", [(40, 100, 4, 100), (100, 20, 2, 500)])
def test_pages_that_trap_walks_do_not_make_training_diverge(shape, width):
    model = LINE(width, order=2, random_state=0).fit(crawl(*shape))
    assert np.isfinite(model.embedding_).all()
    assert model.loss_curve_[-1] < model.loss_curve_[0]
