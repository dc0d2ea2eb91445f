import pytest

from scene.support.kernels import choice, notices


@pytest.fixture
def new_machine(monkeypatch, tmp_path):
    """An empty cache, and a process that has yet to choose. Returns the cache's folder."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(choice, "_always_compile", False)
    monkeypatch.setattr(choice, "_interpreted", {})
    notices.say_once.cache_clear()
    return tmp_path / "cache"
