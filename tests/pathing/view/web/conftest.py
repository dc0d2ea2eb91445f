import pytest

from pathing import show

_SIZE = {"width": 640, "height": 440}


@pytest.fixture
def visit(browser, tmp_path):
    """Opens the page of some things, offline. Afterwards, it must have asked for nothing and raised nothing."""
    context, trouble = browser.new_context(viewport=_SIZE, offline=True), []

    def open_page(*things, **options):
        path = tmp_path / "page.html"
        show(*things, html=path, **options)
        page = context.new_page()
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-frames], [aria-current]")
        return page

    yield open_page
    context.close()
    assert not trouble
