"""Rules for the whole suite: no outside host, seeded property tests, and no skips where CI has everything."""

import ipaddress
import os
import socket

import pytest
from hypothesis import settings

# Tests run the compiled kernels, here and in the processes that they start, unless this is set to 0.
os.environ.setdefault("UNWALK_COMPILE", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="Run the slow tests too.")


def pytest_collection_modifyitems(config, items):
    """Slow tests are those marked so, and those that need other people's files, a window, a browser or Blender."""
    if config.getoption("--all"):
        return
    from tests.support import blender, needs_shared, real_window

    marks = [mark.mark for mark in (pytest.mark.slow, needs_shared, blender.needs_blender, real_window.needs_xvfb)]
    slow = {item for item in items if any(own in marks for own in item.iter_markers())}
    slow |= {item for item in items if "browser" in item.fixturenames}
    config.hook.pytest_deselected(items=[item for item in items if item in slow])
    items[:] = [item for item in items if item not in slow]


def _is_local(host):
    try:
        return host in (None, "", "localhost") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@pytest.fixture(autouse=True)
def no_outside_host(monkeypatch):
    """Refuse to look up any other host, and fail the test even if a dependency swallows the refusal."""
    asked, look_up = [], socket.getaddrinfo

    def guarded(host, *args, **kwargs):
        if not _is_local(host):
            asked.append(host)
            raise OSError(f"tests may not reach {host}")
        return look_up(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    yield
    assert not asked


@pytest.fixture
def empty_cache(monkeypatch, tmp_path):
    """The folder that stands in for the user's cache of exported .blend files."""
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def without_blender(monkeypatch, empty_cache):
    monkeypatch.setattr("scene.models.blender.find_blender", lambda: None)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _failed_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _failed_if_skipped((yield))


def _failed_if_skipped(report):
    if report.skipped and os.environ.get("UNWALK_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"skipped although UNWALK_NO_SKIPS is set: {report.longrepr}"
    return report
