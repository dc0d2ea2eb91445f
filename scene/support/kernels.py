"""The one way to compile a function with numba.

numba renews a cached function only when that function's own file changes, so a kernel that calls into another
file would go stale. Each file's cache therefore lives in a folder named by a hash of the files with kernels
that it imports, directly or not. A file that holds only constants for kernels says so in a comment that starts with
"# Kernels read".
"""

import hashlib
import os
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
import numpy as np
import platformdirs
from llvmlite import ir
from numba.core import event
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGES = ("scene", "pathing")
_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^from ((?:scene|pathing)[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(*, inner: bool = False, allocates: bool = False) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, *, inner: bool = False, allocates: bool = False) -> Any:
    """Compile a function on its first call. It releases the GIL, and checks no index.

    An `inner` kernel is inlined into other kernels and cannot be called from Python.
    Only a kernel that `allocates` may create arrays; the rest are spared numba's reference counting.
    """
    options: Any = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": allocates}

    def compile_later(function: Any) -> Any:
        if inner:
            return numba.njit(forceinline=True, **options | {"no_cpython_wrapper": True})(function)
        config: Any = numba.config
        users_folder = config.CACHE_DIR
        config.CACHE_DIR = _cache_folder(function.__module__)
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:  # No folder can be written to.
            return numba.njit(**options)(function)
        finally:
            config.CACHE_DIR = users_folder

    return compile_later(function) if function else compile_later


def _prefetch(typing_context: Any, array: Any, row: Any) -> Any:
    """In a kernel, `prefetch(array, row)` starts fetching a row from memory. Any row is safe, and so is None."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        if array == numba.none:
            return
        view, word = context.make_array(signature.args[0])(context, builder, arguments[0]), ir.IntType(32)
        offset = builder.mul(builder.extract_value(view.strides, 0), arguments[1])
        address = builder.gep(builder.bitcast(view.data, ir.IntType(8).as_pointer()), [offset])
        shape = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], shape)
        builder.call(hint, [address, word(0), word(3), word(1)])  # For reading, to keep, as data.

    return numba.void(array, numba.int64), generate


prefetch = cast(Callable[[Any, int], None], intrinsic(_prefetch))
# In a kernel, this widens a small or unsigned integer so that arithmetic on it behaves as Python's does.
signed = cast(Callable[[Any], int], np.int64)
# And this marks an index as not negative, which spares numba its test for counting from the end.
unsigned = cast(Callable[[Any], int], np.uint64)


@cache
def _cache_folder(module: str) -> str:
    modules = [module]
    for name in modules:
        modules += [imported for imported in _imports(name) if imported not in modules]
    digest = hashlib.sha256()
    for source in map(_source, sorted(modules)):
        if b"\n@kernel" in source or b"# Kernels read" in source or b"\ndef kernel" in source:
            digest.update(source)
    home = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("unwalk", appauthor=False)
    return str(Path(home) / "kernels" / f"{module}-{digest.hexdigest()[:16]}")


@cache
def _imports(module: str) -> set[str]:
    """The product's modules that one imports at its top."""
    found = set()
    for package, names in _IMPORT.findall(_source(module)):
        found.add(parent := package.decode())
        if (_ROOT / parent.replace(".", "/")).is_dir():
            found.update(f"{parent}.{name.decode()}" for name in re.findall(rb"\w+", names))
    return found


@cache
def _source(module: str) -> bytes:
    """Empty for a package, which holds no kernels, and for a name that is no module."""
    path = _ROOT / f"{module.replace('.', '/')}.py"
    return path.read_bytes() if path.is_file() else b""


class _CompileNotice(event.Listener):
    """Explains the pause, once, when a kernel is not in the cache."""

    said = False

    def on_start(self, started: Any) -> None:
        module = started.data["dispatcher"].py_func.__module__ or ""
        if not self.said and module.partition(".")[0] in _PACKAGES:
            self.said = True
            print("unwalk: compiling kernels on their first use; later runs skip this.", file=sys.stderr, flush=True)

    def on_end(self, ended: Any) -> None:
        """Nothing more needs saying."""


event.register("numba:compile", _CompileNotice())
