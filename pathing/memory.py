"""Telling the machine's lack of memory from a fault of the input. It imports nothing, as there may be no room to."""

# How that is worded where it is no MemoryError: by threads, by loading a library, by C and by C++.
_NO_MEMORY = ("can't start new thread", "failed to map segment", "cannot allocate memory", "bad_alloc")


def is_out_of_memory(error: BaseException | None) -> bool:
    """Whether an error is that, or arose from it."""
    if error is None or isinstance(error, ValueError):
        return False
    is_said = isinstance(error, MemoryError) or any(words in str(error).lower() for words in _NO_MEMORY)
    return is_said or is_out_of_memory(error.__context__)
