"""Checks of the arguments that many functions take."""

import numbers
from typing import Any

import numpy as np


def is_integer(value: object) -> bool:
    """Python's or NumPy's, and not a bool."""
    return isinstance(value, (int, numbers.Integral)) and not isinstance(value, bool)


def check_count(name: str, value: Any, least: int = 1) -> int:
    """The count, held to what the library takes."""
    if not is_integer(value) or value < least:
        raise ValueError(f"{name} must be an integer of at least {least}, got {value!r}")
    return min(int(value), 2**63 - 1)


def check_flag(name: str, value: object, allowed: str = "True or False") -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise TypeError(f"{name} must be {allowed}, got {value!r}")
    return bool(value)
