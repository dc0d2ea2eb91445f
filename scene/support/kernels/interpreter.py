"""Running a kernel as plain Python, for a limited time. A call either finishes, or leaves its arrays as they were."""

import ast
import time
from collections.abc import Callable
from functools import cache
from types import ModuleType, SimpleNamespace
from typing import Any, get_args

import numpy as np

from scene.support.kernels.arithmetic import BUILTINS, STAND_INS, divide, greater, invert, lesser, power
from scene.support.kernels.definition import Definition
from scene.support.kernels.plain_values import JOURNAL, to_numpy, to_plain, undo_writes
from scene.support.kernels.primitives import prefetch
from scene.support.threads import stop_if_abandoned

_TURNS_BETWEEN_LOOKS = 256
# What Python raises where numba carries on, or at what has no stand-in. A signal's handler may raise others.
_REFUSALS = ArithmeticError, AttributeError, LookupError, NameError, NotImplementedError, TypeError, ValueError
_turns_left = 0
_deadline = 0.0


class NotInterpretedError(Exception):
    """The kernel ran out of time, or did something that Python does not do as numba would."""


def interpret(kernel: Definition, arguments: tuple[Any, ...], seconds: float) -> Any:
    """Return what the compiled kernel would. Only one thread may be in here at a time.

    Raises NotInterpretedError if it cannot, or once this thread has worked for `seconds`.
    """
    global _deadline, _turns_left
    _deadline = time.thread_time() + seconds
    _turns_left = _TURNS_BETWEEN_LOOKS
    try:
        with np.errstate(all="raise"):
            result = to_numpy(_translated(kernel)(*to_plain(arguments)))
        return _as_declared(result, kernel.function.__annotations__.get("return"))
    except BaseException as error:
        undo_writes()
        if isinstance(error, _REFUSALS):
            raise NotInterpretedError(repr(error)) from error
        raise
    finally:
        JOURNAL.clear()


def _as_declared(value: Any, annotation: Any) -> Any:
    """numba gives a variable one type, so a 0 comes back as 0.0 if it might have been a float."""
    if type(value) is tuple and len(value) == len(get_args(annotation)):
        return tuple(map(_as_declared, value, get_args(annotation)))
    return annotation(value) if annotation in (int, float) else value


def _turn() -> None:
    """Called at each turn of each loop."""
    global _turns_left
    _turns_left -= 1
    if not _turns_left:
        _turns_left = _TURNS_BETWEEN_LOOKS
        stop_if_abandoned()
        if time.thread_time() > _deadline:
            raise NotInterpretedError("out of time")


_HELPERS = {f"<{helper.__name__}>": helper for helper in (divide, greater, invert, lesser, power, _turn)}


@cache
def _translated(kernel: Definition) -> Callable[..., Any]:
    """A copy of the kernel's function that does numba's arithmetic, watches the time, and calls other such copies."""
    code = kernel.function.__code__
    last_line = max(end or 0 for part in kernel.codes for _, end, _, _ in part.co_positions())
    tree: Any = ast.parse(b"".join(kernel.file_lines[code.co_firstlineno - 1 : last_line]))
    namespace: dict[str, Any] = {"__builtins__": BUILTINS, **_HELPERS}
    exec(compile(_Translator().visit(tree), f"<{kernel.name}>", "exec"), namespace)
    function = namespace[code.co_name]
    function.__defaults__ = to_plain(kernel.function.__defaults__)
    for path, value in kernel.references.items():
        module, _, name = path.rpartition(".")
        _bind(vars(namespace[module]) if module else namespace, name, value)
    return function


def _bind(namespace: dict[str, Any], name: str, value: Any) -> None:
    """Give a name its plain meaning. A function that has none is left out, so calling it is an error."""

    def translate_and_call(*arguments: Any, **keywords: Any) -> Any:
        namespace[name] = _translated(value)
        return namespace[name](*arguments, **keywords)

    if isinstance(value, Definition):
        namespace[name] = translate_and_call  # Many a kernel is never reached.
    elif isinstance(value, ModuleType):
        namespace[name] = SimpleNamespace()
    elif not callable(value):
        namespace[name] = to_plain(value)
    elif value in (prefetch, stop_if_abandoned) or (isinstance(value, type) and issubclass(value, tuple)):
        namespace[name] = value
    elif value in STAND_INS:
        namespace[name] = STAND_INS[value]


class _Translator(ast.NodeTransformer):
    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.decorator_list = []
        node.returns = None
        for argument in node.args.args:
            argument.annotation = None
        if node.col_offset == 0:
            node.args.defaults = []  # They are copied from the original, which has worked them out.
        return self.generic_visit(node)

    def visit_For(self, node: ast.For | ast.While) -> ast.AST:
        self.generic_visit(node)
        node.body.insert(0, ast.copy_location(ast.Expr(_call(_turn, node)), node))
        return node

    visit_While = visit_For

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.Pow):
            return _call(power, node, node.left, node.right)
        if isinstance(node.op, ast.Div) and not isinstance(node.right, ast.Constant):
            return _call(divide, node, node.left, node.right)
        return node

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        return _call(invert, node, node.operand) if isinstance(node.op, ast.Invert) else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        is_of_two = len(node.args) == 2 and not any(isinstance(argument, ast.Starred) for argument in node.args)
        if is_of_two and isinstance(node.func, ast.Name) and node.func.id in ("min", "max"):
            return _call(lesser if node.func.id == "min" else greater, node, *node.args)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        indexes = node.slice.elts if isinstance(node.slice, ast.Tuple) else []
        is_one_item = len(indexes) == 2 and not any(isinstance(index, ast.Slice) for index in indexes)
        if is_one_item and isinstance(node.ctx, ast.Load):
            node.value = ast.copy_location(ast.Attribute(node.value, "table", ast.Load()), node)
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        """Most nodes are names, and there is nothing in them to visit."""
        return node

    visit_Constant = visit_Name  # type: ignore[assignment]


def _call(helper: Callable[..., Any], place: ast.AST, *arguments: ast.expr) -> ast.Call:
    name = ast.copy_location(ast.Name(f"<{helper.__name__}>", ast.Load()), place)
    return ast.copy_location(ast.Call(name, list(arguments), []), place)
