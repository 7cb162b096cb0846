"""LINE on a Dask cluster, for graphs that outgrow one machine. See docs/guides/cluster.md."""

try:
    import dask.dataframe  # noqa: F401
    import distributed  # noqa: F401
except ImportError as error:
    raise ImportError(
        "linevec.distributed needs Dask: pip install 'linevec[distributed]'"
    ) from error

from ._fit import fit
from ._result import ShardedFit

__all__ = ["ShardedFit", "fit"]
