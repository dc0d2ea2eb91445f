"""A kernel as it was written, and all that it refers to."""

import hashlib
import sys
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np


class Definition:
    """What the compiler, the interpreter and the cache all work from."""

    def __init__(self, function: FunctionType, *, inner: bool, allocates: bool) -> None:
        self.function = function
        self.name = f"{function.__module__}.{function.__name__}"
        self.inner = inner
        self.allocates = allocates
        self.file_lines = _lines_of(function.__code__.co_filename)  # Read now, in case the file is edited later.

    @cached_property
    def codes(self) -> list[CodeType]:
        """Its code, and that of the functions written inside it."""
        codes = [self.function.__code__]
        for code in codes:
            codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        return codes

    @cached_property
    def references(self) -> dict[str, Any]:
        """The globals that it names, and under "module.name" what it names in a module."""
        names = dict.fromkeys(name for code in self.codes for name in code.co_names)
        found = {name: self.function.__globals__[name] for name in names if name in self.function.__globals__}
        for prefix, module in list(found.items()):
            if isinstance(module, ModuleType):
                found |= {f"{prefix}.{name}": vars(module)[name] for name in names if name in vars(module)}
        return found

    @cached_property
    def family(self) -> list["Definition"]:
        """Itself, and each kernel that it can reach."""
        family = [self]
        for member in family:
            called = (value for value in member.references.values() if isinstance(value, Definition))
            family += [other for other in dict.fromkeys(called) if other not in family]
        return family

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that goes into its compiled code. Comments, docstrings and line numbers do not."""
        return hashlib.sha256(_compiler_source() + b"".join(member.digest for member in self.family)).hexdigest()[:16]

    @cached_property
    def digest(self) -> bytes:
        """A hash of this function alone, with the constants that it reads."""
        function = self.function
        parts: list[Any] = [sys.implementation.cache_tag, self.name, self.inner, self.allocates, function.__defaults__]
        for code in self.codes:
            constants = [constant for constant in code.co_consts if constant is not (function.__doc__ or ...)]
            parts += [code.co_code, code.co_argcount, code.co_names, code.co_varnames, *constants]
        parts += self.references.items()
        return hashlib.sha256("\n".join(_described(tuple(parts))).encode()).digest()


def _described(value: Any) -> Iterator[str]:
    """Words for a value that are the same in every process."""
    if isinstance(value, tuple | list):
        yield f"{len(value)} items {getattr(value, '_fields', '')}"
        for item in value:
            yield from _described(item)
    elif isinstance(value, frozenset):
        yield from sorted(map(repr, value))
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype.str} {value.shape} {value.tobytes().hex()}"
    elif isinstance(value, Definition):
        yield value.name
    elif value is None or isinstance(value, int | float | str | bytes | np.generic | np.dtype):
        yield repr(value)
    else:  # A class, a function or a module. A named tuple's class is known by its fields too.
        yield from (str(getattr(value, name, "")) for name in ("__name__", "_fields", "_field_defaults"))


@cache
def _compiler_source() -> bytes:
    return Path(__file__).with_name("compiler.py").read_bytes()


@cache
def _lines_of(filename: str) -> list[bytes]:
    try:
        return Path(filename).read_bytes().splitlines(keepends=True)
    except OSError:  # Then its kernels can only be compiled.
        return []
