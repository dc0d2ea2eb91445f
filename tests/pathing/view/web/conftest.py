import pytest

from pathing import show

_SMALL = {"viewport": {"width": 630, "height": 480}}


@pytest.fixture
def visit(browser, tmp_path):
    """Opens the page of some things from its file, offline. It must ask for nothing and raise nothing."""
    trouble, pages = [], []

    def open_page(*things, device=_SMALL, **options):
        path = tmp_path / "page.html"
        show(*things, html=path, **options)
        pages.append(page := browser.new_page(offline=True, **device))
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-frames], [aria-current]")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not trouble
