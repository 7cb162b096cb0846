"""LINE's parameters. Go has the defaults, ranges and presets of those that shape a fit."""

import functools
import json
import numbers
import os
import reprlib
from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from .. import _native
from .._native import abi

# The parameters that say how a fit is run, and not what it learns.
RUNNING = {
    "warm_start": False,
    "checkpoint": None,
    "n_jobs": None,
    "random_state": None,
    "verbose": "auto",
}


class Settings(SimpleNamespace):
    """The parameters of `LINE`, which documents them, as attributes. Making one checks them."""

    def __init__(self, **given: Any) -> None:
        super().__init__(defaults() | given)
        self._unseeded()
        _native.thread_count(self.n_jobs)
        if not isinstance(self.warm_start, (bool, np.bool_)):
            raise ValueError(f"warm_start must be True or False, got {self.warm_start!r}")
        if not (isinstance(self.verbose, (numbers.Integral, np.bool_)) or self.verbose == "auto"):
            raise ValueError(f'verbose must be True, False or "auto", got {self.verbose!r}')
        if not isinstance(self.checkpoint, (str, os.PathLike, type(None))):
            raise ValueError(f"checkpoint must be a path or None, got {self.checkpoint!r}")
        state = self.random_state
        is_seed = _native.is_integer(state) and 0 <= state < 2**64
        is_generator = isinstance(state, (np.random.RandomState, np.random.Generator))
        if not (is_seed or is_generator or state is None or state is np.random):
            raise ValueError(
                "random_state must be None, an integer from 0 to 2**64 - 1, or a NumPy "
                f"RandomState or Generator, got {state!r}"
            )

    def __reduce__(self) -> tuple[Any, ...]:
        """Unpickling calls no Go, so that a process may still fork afterwards."""
        return SimpleNamespace.__new__, (Settings,), vars(self)

    def options(self) -> abi.Options:
        """The options for one fit. Unless `random_state` is an integer, this draws a seed."""
        options, state = self._unseeded(), self.random_state
        options.kernel = _native.kernel().encode()
        if _native.is_integer(state):
            options.seed = int(state)
        else:  # None is NumPy's global generator, as in scikit-learn
            options.seed = int.from_bytes((state or np.random).bytes(4), "little")
        return options

    def _unseeded(self) -> abi.Options:
        return _options(0, {name: v for name, v in vars(self).items() if name not in RUNNING})


@functools.cache
def defaults() -> dict[str, Any]:
    """Every parameter's default."""
    return _as_given(_options(0, {})) | RUNNING


def paper(order: Any = "both") -> dict[str, Any]:
    """The parameters that give the paper's objective and settings for that order."""
    return _as_given(_options(_options(0, {"order": order}).order, {}))


def parameters(options: abi.Options) -> dict[str, Any]:
    """Resolved options as the parameters that give the same fit, and the kernel."""
    return _get(options) | {"random_state": options.seed, "kernel": options.kernel.decode()}


def layout(options: abi.Options, n: int) -> dict[str, tuple[int, ...]]:
    """The shapes of the float32 arrays that a model of n vertices has."""
    return _ask("linevec_model_shapes", options, n)


def _options(paper_order: int, values: dict[str, Any]) -> abi.Options:
    options = abi.Options()
    _native.call_quick("linevec_options_init", paper_order, options)
    text = json.dumps({name: _plain(value) for name, value in values.items()})
    _native.call_quick("linevec_options_set", text.encode(), options)
    return options


def _plain(value: Any) -> Any:
    """What JSON can hold of a value. Go refuses, and quotes, the text that stands for the rest."""
    if isinstance(value, (tuple, list)) and len(value) < 10:
        return [_plain(item) for item in value]
    if value is None or isinstance(value, (bool, np.bool_)):
        return None if value is None else bool(value)
    if isinstance(value, numbers.Real) and -(10**300) < cast(Any, value) < 10**300:
        return float(value)
    return ascii(str(value))[1:-1] if isinstance(value, str) else reprlib.repr(value)


def _ask(function: str, *args: object) -> dict[str, Any]:
    answer = json.loads(_native.call_quick(function, *args))
    return {name: tuple(v) if isinstance(v, list) else v for name, v in answer.items()}


def _get(options: abi.Options) -> dict[str, Any]:
    return _ask("linevec_options_get", options)


def _as_given(options: abi.Options) -> dict[str, Any]:
    """As a user would give them: one value where both orders have the same."""
    values = _get(options).items()
    return {name: v[0] if isinstance(v, tuple) and v[0] == v[1] else v for name, v in values}
