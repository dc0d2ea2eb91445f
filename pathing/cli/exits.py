"""How a command ends. Status 1 only ever means "no", so no fault of the machine's or of ours may end with it."""

import os
import sys
import traceback
from contextlib import suppress
from typing import Any, TextIO

from pathing.cli.output import remark
from pathing.memory import is_out_of_memory

YES, NO, BAD_INPUT, FAULT, INTERRUPTED = 0, 1, 2, 3, 130
_LEAST_ADDRESS_SPACE = 640 << 20


def reported(error: BaseException) -> int:
    """Say what went wrong, and return the exit status for it."""
    if isinstance(error, KeyboardInterrupt):
        return INTERRUPTED
    if is_out_of_memory(error):
        traceback.clear_frames(error.__traceback__)  # They hold the arrays.
        remark("error: out of memory; a larger --node-radius or a smaller --size makes a grid that needs less")
        return FAULT
    if not isinstance(error, ValueError | OSError | ImportError):
        remark("".join(traceback.format_exception(error)) + "error: that is a fault in unwalk itself")
        return FAULT
    if isinstance(error, OSError) and error.filename and error.strerror:
        remark(f"error: {error.filename}: {error.strerror}")
    else:
        remark(f"error: {error}")
    return INTERRUPTED if isinstance(error.__cause__, KeyboardInterrupt) else BAD_INPUT


def require_room_for_libraries() -> None:
    """Under a tight `ulimit -v`, OpenBLAS and LLVM raise nothing: they hang, abort, or exit with status 1."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # No work here needs its threads, and each reserves memory.
    if sys.platform == "linux":
        import resource

        cap, _ = resource.getrlimit(resource.RLIMIT_AS)
        if 0 <= cap < _LEAST_ADDRESS_SPACE:
            least, given = _LEAST_ADDRESS_SPACE >> 20, cap >> 20
            remark(f"error: out of memory; the libraries need {least} MiB of address space, and the limit is {given}")
            sys.exit(FAULT)


def survive_closed_streams() -> None:
    """Let a command finish, with its true status, although nobody reads what it prints."""
    for name, forgiven in (("stdout", BrokenPipeError), ("stderr", OSError)):
        stream = getattr(sys, name) or open(os.devnull, "w")  # noqa: PTH123, SIM115
        setattr(sys, name, _ForgivingStream(stream, forgiven))


class _ForgivingStream:
    def __init__(self, stream: TextIO, forgiven: type[OSError]) -> None:
        self._stream, self._forgiven = stream, forgiven

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._attempt(self._stream.write, text)
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def _attempt(self, action: Any, *arguments: Any) -> None:
        try:
            action(*arguments)
        except OSError as error:
            with suppress(OSError):  # Or what is still buffered would fail again as Python exits.
                os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
            if not isinstance(error, self._forgiven):
                raise
