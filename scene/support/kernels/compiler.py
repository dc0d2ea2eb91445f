"""Compiling kernels with numba. Any edit to this file renews every cached kernel."""

import pickle
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, compiler, event, serialize, types
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.extending import lower_builtin, type_callable, typeof_impl

from scene.support.garbage import uncollected
from scene.support.kernels.cache import load_code, save_code
from scene.support.kernels.definition import Definition
from scene.support.kernels.notices import announce_compiling
from scene.support.kernels.primitives import prefetch
from scene.support.threads import in_worker, stop_if_abandoned

_OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


@cache
def dispatcher_for(kernel: Definition) -> Any:
    """The callable that loads or compiles a kernel for each new set of argument types."""
    return (_InnerDispatcher if kernel.inner else _Dispatcher)(kernel)


class _Dispatcher(CPUDispatcher):
    def __init__(self, kernel: Definition) -> None:
        super().__init__(kernel.function, targetoptions=_OPTIONS | {"_nrt": kernel.allocates})
        self._cache = _Cache(kernel)

    def compile(self, signature: Any) -> Any:
        @global_compiler_lock
        def load_or_compile() -> Any:
            with uncollected():
                return CPUDispatcher.compile(self, signature)

        # Ctrl-C would be lost if it came during one of LLVM's callbacks, and it only ever comes to the main thread.
        return in_worker(load_or_compile)


class _InnerDispatcher(CPUDispatcher):
    """An inner kernel is only ever inlined, so it is taken no further than LLVM's own language."""

    def __init__(self, kernel: Definition) -> None:
        options = {"_nrt": kernel.allocates, "forceinline": True, "no_cpython_wrapper": True}
        super().__init__(kernel.function, targetoptions=_OPTIONS | options)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """numba would compile it anew for each constant that it is given. LLVM folds those anyway."""
        general = [types.unliteral(given) if isinstance(given, types.IntegerLiteral) else given for given in arguments]
        return super().get_call_template(general, keywords)

    def compile(self, signature: Any) -> None:
        if signature in self.overloads:
            return
        flags = compiler.Flags()
        self.targetdescr.options.parse_as_flags(flags, self.targetoptions)
        flags.no_compile = True
        library = _InnerLibrary(self.targetctx.codegen(), self.py_func.__name__)
        result = compiler.compile_extra(
            self.typingctx, self.targetctx, self.py_func, signature, None, flags, {}, library=library
        )
        # Callers look its code up by its entry point, so it needs one, though nothing can enter there.
        self.overloads[signature] = result._replace(entry_point=library)
        self.targetctx.insert_user_function(library, result.fndesc, [library])


class _InnerLibrary(JITCodeLibrary):
    def _finalize_final_module(self) -> None:
        """This is where numba would make machine code."""
        self._finalized = True


class _Cache(NullCache, CompileResultCacheImpl):
    """In place of numba's own, which misses an edit to a called kernel, and fails on a damaged file or a full disk."""

    def __init__(self, kernel: Definition) -> None:
        self.kernel = kernel

    def load_overload(self, signature: Any, context: Any) -> Any:
        code = load_code(self.kernel, _key(signature, context))
        if code is not None:
            rtsys.initialize(context)  # All that loading needs. Readying the whole compiler takes far longer.
            with suppress(ImportError, AttributeError):  # A named tuple in it has moved to another module.
                return self.rebuild(context, pickle.loads(code))
        announce_compiling()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # Those are addresses in this process.
            save_code(self.kernel, _key(signature, result.target_context), serialize.dumps(self.reduce(result)))


def _key(signature: Any, context: Any) -> str:
    """All that the code depends on besides the kernel: numba, the processor and the arguments' types."""
    arguments = tuple(signature)
    return f"{numba.__version__} {context.codegen().magic_tuple()} {arguments} {list(_named_tuples(arguments))}"


def _named_tuples(members: Any) -> Iterator[Any]:
    for member in members:
        if isinstance(member, types.BaseNamedTuple):
            yield member.instance_class.__module__, member.fields
        if isinstance(member, types.BaseTuple):
            yield from _named_tuples(member)


class _Stopper(event.Listener):
    """Ends a compile between two passes once nobody waits for it."""

    def on_start(self, started: Any) -> None:
        stop_if_abandoned()

    def on_end(self, ended: Any) -> None:
        """The next pass will look."""


event.register("numba:run_pass", _Stopper())


@typeof_impl.register(Definition)
def _type_of_kernel(kernel: Definition, context: Any) -> Any:
    return types.Dispatcher(dispatcher_for(kernel))


@type_callable(prefetch)
def _type_of_prefetch(context: Any) -> Any:
    return lambda array, row: numba.void(array, numba.int64)


@lower_builtin(prefetch, types.Any, types.int64)
def _prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    if signature.args[0] != numba.none:
        view, word = context.make_array(signature.args[0])(context, builder, arguments[0]), ir.IntType(32)
        offset = builder.mul(builder.extract_value(view.strides, 0), arguments[1])
        address = builder.gep(builder.bitcast(view.data, ir.IntType(8).as_pointer()), [offset])
        shape = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], shape)
        builder.call(hint, [address, word(0), word(3), word(1)])  # For reading, to keep, as data.
    return context.get_dummy_value()


@type_callable(stop_if_abandoned)
def _type_of_stop(context: Any) -> Any:
    return lambda: numba.void


@lower_builtin(stop_if_abandoned)
def _stop_if_abandoned(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Call back into Python, as `objmode` would, without its warning and the second function that it compiles."""
    python = context.get_python_api(builder)
    gil = python.gil_ensure()
    function = python.unserialize(python.serialize_object(stop_if_abandoned))
    result = python.call_function_objargs(function, [])
    python.decref(function)
    python.decref(result)
    python.gil_release(gil)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
        context.call_conv.return_exc(builder)
    return context.get_dummy_value()
