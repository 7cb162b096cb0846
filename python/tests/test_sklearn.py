"""scikit-learn's own checks of both estimators."""

import pytest
from sklearn.utils import estimator_checks

from linevec import LINE, Graph, NodeEncoder

BOTH = LINE(4, n_edge_samples=200, random_state=0)
SECOND = LINE(4, order=2, n_edge_samples=200, random_state=0)
PATH = Graph.from_edges(range(-20, 200), range(-19, 201))
STRICT, LENIENT = NodeEncoder(BOTH, PATH), NodeEncoder(BOTH, PATH, handle_unknown="zeros")

NOT_SQUARE = "its matrix is not square, and is refused for that before anything else"
WORDING = "the input is refused, but in words that name the entry, not in scikit-learn's"
LINE_FAILS = {
    "check_complex_data": NOT_SQUARE,
    "check_estimators_empty_data_messages": NOT_SQUARE,
    "check_estimators_nan_inf": NOT_SQUARE,
    "check_dtype_object": WORDING,
    "check_positive_only_tag_during_fit": WORDING,
}
BOTH_FAILS = dict.fromkeys(
    [
        "check_dont_overwrite_parameters",
        "check_fit2d_1feature",
        "check_fit2d_1sample",
        "check_fit2d_predict1d",
        "check_methods_sample_order_invariance",
        "check_methods_subset_invariance",
    ],
    "it sets n_components=1, which two orders cannot share; it is run with order=2",
)
NOT_IDS = "it subtracts the mean from its integers, which are then no ids of the graph"
ENCODER_FAILS = {"check_complex_data": "any hashable value can be an id"}


def expected_failures(estimator):
    if isinstance(estimator, NodeEncoder):
        if estimator.handle_unknown == "error":
            return ENCODER_FAILS | {"check_positive_only_tag_during_fit": NOT_IDS}
        return ENCODER_FAILS
    return LINE_FAILS | (BOTH_FAILS if estimator.order == "both" else {})


@estimator_checks.parametrize_with_checks(
    [BOTH, SECOND, STRICT, LENIENT], expected_failed_checks=expected_failures
)
def test_scikit_learn_check(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or the check of array inputs is skipped
    check(estimator)


@pytest.mark.filterwarnings("ignore:X .* feature names")
@pytest.mark.parametrize("estimator", [BOTH, LENIENT], ids=["LINE", "NodeEncoder"])
@pytest.mark.parametrize(
    "name",
    [
        "check_get_feature_names_out_error",
        "check_transformer_get_feature_names_out",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_global_output_transform_pandas",
        "check_set_output_transform_polars",
    ],
)
def test_check_of_output(estimator, name, request):
    if estimator is BOTH and name.endswith("_pandas"):
        reason = "its matrix's rows and columns have different labels, which is refused"
        request.applymarker(pytest.mark.xfail(reason=reason, raises=ValueError))
    getattr(estimator_checks, name)(type(estimator).__name__, estimator)


@pytest.mark.parametrize(
    "name",
    ["check_dataframe_column_names_consistency", "check_transformer_get_feature_names_out_pandas"],
)
def test_check_of_column_names(name):
    getattr(estimator_checks, name)("NodeEncoder", LENIENT)
