"""How NumPy arrays become the pointers of linevec.h, as arguments and as fields."""

import ctypes
import functools
from typing import Any, ClassVar

import numpy as np


class Buffer(ctypes.c_void_p):
    """A pointer to numbers of one dtype, or to anything if that is None."""

    dtype: ClassVar[np.dtype[Any] | None]

    @classmethod
    def of(cls, value: Any) -> Buffer:
        """Point to an array, or to bytes, which end with a NUL. The caller keeps them alive."""
        if value is None:
            return cls()
        if isinstance(value, bytes) and cls.dtype in (None, np.uint8):
            return ctypes.cast(ctypes.c_char_p(value), cls)
        if not value.flags.c_contiguous or not (cls.dtype is None or value.dtype == cls.dtype):
            raise TypeError(f"the library takes a contiguous array of {cls.dtype}, got {value!r}")
        return cls(value.ctypes.data)


@functools.cache
def buffer(dtype: str | None) -> type[Buffer]:
    return type(f"Buffer[{dtype}]", (Buffer,), {"dtype": dtype and np.dtype(dtype)})


class Struct(ctypes.Structure):
    """A structure whose pointer fields take arrays, bytes and structures, and keep them alive."""

    def __setattr__(self, name: str, value: Any) -> None:
        kind = getattr(type(self), name).type
        if issubclass(kind, Buffer):
            vars(self)[name], value = value, kind.of(value)
        elif isinstance(value, Struct):
            vars(self)[name] = value
            value = value if kind is type(value) else ctypes.pointer(value)
        super().__setattr__(name, value)
