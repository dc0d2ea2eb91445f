"""The manual's examples and the notebooks run, and its links lead somewhere."""

import re
import shlex

import pytest

from tests.support import ROOT
from tests.support.commands import unwalk

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def examples(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run_from_top_to_bottom(page, tmp_path, monkeypatch):
    from pathing.view.render import opengl

    if opengl.window_class() is None:
        pytest.skip("the examples draw, and there is no OpenGL")
    monkeypatch.setattr(opengl, "has_display", lambda: False)  # A window would wait for someone to close it.
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            if line.startswith("unwalk "):
                ran = unwalk(*shlex.split(line, comments=True)[1:])
                assert ran.status in (0, 1), f"{line}\n{ran.err}"
                assert ran.out or "saved" in ran.err


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_is_saved_small_with_its_pictures(path, tmp_path, monkeypatch):
    nbclient = pytest.importorskip("nbclient", reason="the notebooks extra is not installed")
    import nbformat

    notebook = nbformat.read(path, as_version=4)
    assert '"image/png"' in path.read_text(encoding="utf-8")
    assert path.stat().st_size < 400_000
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    nbclient.execute(notebook, cwd=tmp_path, timeout=600)
    outputs = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("<iframe" in data.get("text/html", "") for data in outputs)
