"""LINE's parameters: their checks, and their form in the C interface."""

import math
import numbers
import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._native import abi, kernel, thread_count

_AUTO = abi.AUTO
_ORDERS: dict[object, int] = {1: abi.FIRST, 2: abi.SECOND, "both": abi.BOTH}

PAPER: dict[str, Any] = {
    "learning_rate": 0.025,
    "negative_sharing": 1,
    "depth": 1,
    "smoothing": 0,
    "damping": 0.0,
}


def widths(options: abi.Options) -> tuple[int, int]:
    """The columns of the first order and of the second."""
    first = {1: options.dim, 2: 0}.get(options.order, options.dim // 2)
    return first, options.dim - first


def parameters(options: abi.Options) -> dict[str, Any]:
    """Resolved options as the parameters that give the same fit, and the kernel."""

    def by_order(pair: Any) -> Any:
        return tuple(pair) if options.order == _ORDERS["both"] else pair[options.order - 1]

    return {
        "n_components": options.dim,
        "order": list(_ORDERS)[options.order - 1],
        "n_edge_samples": options.samples,
        "negative": options.negative,
        "learning_rate": by_order(options.rate),
        "negative_sharing": options.sharing,
        "depth": by_order(options.depth),
        "smoothing": by_order(options.smoothing),
        "damping": options.damping,
        "normalize": bool(options.normalize),
        "random_state": options.seed,
        "kernel": options.kernel.decode(),
    }


@dataclass(frozen=True)
class Settings:
    """The parameters of `LINE`, which documents them. Making one checks them."""

    n_components: int = 128
    order: int | str = "both"
    n_edge_samples: int | str = "auto"
    negative: int = 5
    learning_rate: Any = "auto"
    negative_sharing: int | str = "auto"
    depth: Any = "auto"
    smoothing: Any = "auto"
    damping: float | str = "auto"
    normalize: bool = True
    warm_start: bool = False
    checkpoint: str | os.PathLike[str] | None = None
    n_jobs: int | None = None
    random_state: Any = None
    verbose: bool | str = "auto"

    def __post_init__(self) -> None:
        self._unseeded()
        thread_count(self.n_jobs)
        _flag("warm_start", self.warm_start)
        if not (_is_auto(self.verbose) or isinstance(self.verbose, (numbers.Integral, np.bool_))):
            raise ValueError(f'verbose must be True, False or "auto", got {self.verbose!r}')
        if not isinstance(self.checkpoint, (str, os.PathLike, type(None))):
            raise ValueError(f"checkpoint must be a path or None, got {self.checkpoint!r}")
        state = self.random_state
        if not (
            state is None or _is_generator(state) or (_is_integer(state) and 0 <= state < 2**64)
        ):
            raise ValueError(
                "random_state must be None, an integer from 0 to 2**64 - 1, or a NumPy "
                f"RandomState or Generator, got {state!r}"
            )

    def options(self) -> abi.Options:
        """The options for one fit. Unless `random_state` is an integer, this draws a seed."""
        options, state = self._unseeded(), self.random_state
        options.kernel = kernel().encode()
        if _is_integer(state):
            options.seed = int(state)
        else:  # None is NumPy's global generator, as in scikit-learn
            options.seed = int.from_bytes(
                (np.random if state is None else state).bytes(4), "little"
            )
        return options

    def _unseeded(self) -> abi.Options:
        order = self.order
        if not (_is_integer(order) or isinstance(order, str)) or order not in _ORDERS:
            raise ValueError(f'order must be 1, 2 or "both", got {order!r}')
        return abi.Options(
            dim=_count("n_components", self.n_components, 1 + (order == "both"), 4096),
            order=_ORDERS[order],
            samples=_count("n_edge_samples", self.n_edge_samples, 0, 2**50, auto=True),
            negative=_count("negative", self.negative, 1, 256),
            sharing=_count("negative_sharing", self.negative_sharing, 1, 64, auto=True),
            rate=tuple(map(_rate, _pair("learning_rate", self.learning_rate))),
            depth=tuple(_count("depth", d, 1, 100, auto=True) for d in _pair("depth", self.depth)),
            smoothing=tuple(
                _count("smoothing", passes, 0, 100, auto=True)
                for passes in _pair("smoothing", self.smoothing)
            ),
            damping=_damping(self.damping),
            normalize=_flag("normalize", self.normalize),
        )


def _is_auto(value: object) -> bool:
    return isinstance(value, str) and value == "auto"


def _is_integer(value: object) -> bool:
    return isinstance(value, numbers.Integral) and not isinstance(value, bool)


def _is_generator(value: object) -> bool:
    return value is np.random or isinstance(value, (np.random.RandomState, np.random.Generator))


def _pair(name: str, value: Any) -> Any:
    if not isinstance(value, (tuple, list)):
        return value, value
    if len(value) != 2:
        raise ValueError(f"{name} must be one value, or a pair for the two orders, got {value!r}")
    return value


def _count(name: str, value: Any, least: int, most: int, auto: bool = False) -> int:
    if auto and _is_auto(value):
        return _AUTO
    # People write large counts as 1e8.
    whole = _is_integer(value) or (isinstance(value, (float, np.floating)) and value.is_integer())
    if not whole or not least <= value <= most:
        either = '"auto" or ' * auto
        raise ValueError(f"{name} must be {either}an integer from {least} to {most}, got {value!r}")
    return int(value)


def _rate(value: Any) -> float:
    if _is_auto(value):
        return _AUTO
    real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not (real and 0 < value < math.inf):
        raise ValueError(f'learning_rate must be "auto" or positive and finite, got {value!r}')
    return float(value)


def _damping(value: Any) -> float:
    if _is_auto(value):
        return _AUTO
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not 0 <= float(value) <= 1:
        raise ValueError(f'damping must be "auto" or a number from 0 to 1, got {value!r}')
    return float(value)


def _flag(name: str, value: object) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise ValueError(f"{name} must be True or False, got {value!r}")
    return bool(value)
