"""The manual's examples run and print what it shows, its links lead somewhere, and the notebooks run.

The words after a block's opening fence say what is done with it. A page's blocks run in order, in one empty folder.

    python          Run. If it prints, an `output` block must follow.
    sh              `unwalk` commands, which are run.
    output          All that the block just above printed, stderr first. A time in ms stands for any time.
    toml NAME       Saved as that file, as is `python NAME`, which is run too.
    diff NAME       Applied to that file.
    shell           Commands that cannot be run here, such as an install.
    toml, yaml, csharp, gdscript, js, diagram     Only shown.

Any other block fails, so that an output cannot be shown without being compared.
"""

import io
import json
import re
import shlex
import shutil
import tomllib
import warnings
from contextlib import redirect_stdout
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support import ROOT
from tests.support.commands import unwalk

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FIRST_READ = ("README.md", "walkthrough.md")
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
BLOCK = re.compile(r"^```(\w*) ?(.*)\n((?s:.*?))^```\n(?:\n```output\n((?s:.*?))^```\n)?", re.M)
RUN = ("python", "sh")
NOT_RUN = ("toml", "diff", "shell", "yaml", "csharp", "gdscript", "js", "diagram")
COMMAND = re.compile(r"(\.venv/bin/)?(unwalk|python3?|pip|source|npm|node|ruff|mypy|pytest|git) ")


class Block(NamedTuple):
    kind: str
    file: str
    text: str
    output: str | None


def blocks(page):
    return [Block(*found.groups()) for found in BLOCK.finditer(page)]


def check_labels(page):
    """Fail on any block in which an output could stand without being compared."""
    assert not re.search(r"```|~~~|<pre|\n\n(    |\t)", BLOCK.sub("", page)), "a block is indented or not fenced"
    for block in blocks(page):
        assert block.kind in (RUN if block.output is not None else RUN + NOT_RUN), block
        if block.kind in ("sh", "shell"):
            assert all(COMMAND.match(line) for line in command_lines(block)), block
        if block.kind == "toml":
            tomllib.loads(block.text)


def command_lines(block):
    return block.text.replace("\\\n", " ").splitlines()


def run_python(block, names):
    with redirect_stdout(io.StringIO()) as printed:
        exec(compile(block.text, "example", "exec"), names)
    return printed.getvalue()


def run_commands(block):
    printed = ""
    for line in command_lines(block):
        program, *arguments = shlex.split(line, comments=True)
        assert program == "unwalk", line
        ran = unwalk(*arguments)
        if block.output is None:
            assert ran.status in (0, 1), f"{line}\n{ran.err}"
            assert ran.out or "saved" in ran.err
        printed += ran.err + ran.out
    return printed


def apply_diff(block):
    lines = block.text.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] in (sign, " ")) for sign in "-+")
    text = Path(block.file).read_text(encoding="utf-8")
    assert text.count(old) == 1, block
    Path(block.file).write_text(text.replace(old, new), encoding="utf-8")


def without_times(printed):
    """The spaces before a time go too, since a slow run widens its column."""
    return re.sub(r" +([\d.]+ ms|time$)", " TIME", printed, flags=re.M)


def run_examples(page):
    names = {"__name__": "example"}
    for block in blocks(page):
        if block.kind == "python":
            assert without_times(run_python(block, names)) == without_times(block.output or ""), block.text
        elif block.kind == "sh":
            printed = run_commands(block)
            assert block.output is None or without_times(printed) == without_times(block.output), block.text
        elif block.kind == "diff":
            apply_diff(block)
        if block.file and block.kind != "diff":
            Path(block.file).write_text(block.text, encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_block_says_what_it_is(page):
    check_labels(page.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "page",
    [pytest.param(page, marks=[] if page.name in FIRST_READ else pytest.mark.slow) for page in PAGES],
    ids=lambda page: page.name,
)
def test_examples_print_what_is_shown(page, tmp_path, monkeypatch):
    from pathing.view.render import opengl

    text = page.read_text(encoding="utf-8")
    code = "".join(block.text for block in blocks(text) if block.kind in RUN)
    if re.search(r"show\(|plot\(|unwalk view|--screenshot|--record", code) and opengl.window_class() is None:
        pytest.skip("the examples draw, and there is no OpenGL")
    monkeypatch.setattr(opengl, "has_display", lambda: False)  # A window would wait for someone to close it.
    monkeypatch.chdir(tmp_path)
    with warnings.catch_warnings():  # An example may change the filters.
        run_examples(text)


@pytest.mark.parametrize(
    "page",
    [
        "```python\nprint(1)\n```\n\n```output\n2\n```\n",
        "```python\nprint(1)\n```\n",
        "```sh\nunwalk scan tutorial\n```\n\n```output\n1 x 1 cells\n```\n",
        "```sh\nunwalk scan tutorial\n```\n\nIt prints:\n\n```output\n1 x 1 cells\n```\n",
        "```shell\nunwalk scan level.glb\n```\n\n```output\n1 x 1 cells\n```\n",
        "```shell\nunwalk scan level.glb\n1 x 1 cells\n```\n",
        "```text\n1 x 1 cells\n```\n",
        "```\n1 x 1 cells\n```\n",
        "It prints:\n\n    1 x 1 cells\n",
    ],
)
def test_a_wrong_or_unchecked_output_is_caught(page):
    with pytest.raises(AssertionError):
        check_labels(page)
        run_examples(page)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_each_lesson_is_in_the_readme_and_leads_to_the_next():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    for lesson, following in zip_longest(NOTEBOOKS, NOTEBOOKS[1:]):
        assert f"(notebooks/{lesson.name})" in readme
        cells = json.loads(lesson.read_text(encoding="utf-8"))["cells"]
        prose = "".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
        links = re.findall(r"\]\(([^)#]*)", prose)
        assert all((lesson.parent / link).exists() for link in links), links
        assert following is None or links[-1] == following.name


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
@pytest.mark.slow
def test_a_notebook_runs_and_is_saved_small_with_its_pictures(path, tmp_path, monkeypatch):
    nbclient = pytest.importorskip("nbclient", reason="the notebooks extra is not installed")
    import nbformat

    notebook = nbformat.read(path, as_version=4)
    assert '"image/png"' in path.read_text(encoding="utf-8")
    assert path.stat().st_size < 400_000
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    shutil.copytree(path.parent / "hall", tmp_path / "hall")
    nbclient.execute(notebook, cwd=tmp_path, timeout=600)
    outputs = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("<iframe" in data.get("text/html", "") for data in outputs)
