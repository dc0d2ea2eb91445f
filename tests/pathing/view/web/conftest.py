import pytest

from pathing import show

_SMALL = {"viewport": {"width": 630, "height": 480}}


@pytest.fixture(scope="module")
def tabs(browser):
    """Gives the one tab of a device, since a new one is slow to open, and a list of all requests and errors."""
    opened, trouble = {}, []

    def tab_of(device):
        if (name := repr(device)) not in opened:
            opened[name] = page = browser.new_page(offline=True, **device)
            page.on("request", lambda request: trouble.append(request.url))
            page.on("pageerror", trouble.append)
            page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        opened[name].set_viewport_size(device["viewport"])
        opened[name].emulate_media(reduced_motion="no-preference")
        return opened[name]

    return tab_of, trouble


@pytest.fixture
def visit(tabs, tmp_path):
    """Opens the page of some things from its file, offline. It must ask for nothing and raise nothing."""
    tab_of, trouble = tabs
    path = tmp_path / "page.html"

    def open_page(*things, device=_SMALL, **options):
        show(*things, html=path, **options)
        page = tab_of(device)
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-frames], [aria-current]")
        return page

    trouble.clear()
    yield open_page
    assert [one for one in trouble if one != path.as_uri()] == []
