"""Draw the 3D pictures of the manual. Run it from the repository's root: python -m docs.make_viewer_pictures"""

import re
from io import BytesIO
from pathlib import Path
from shutil import which
from tempfile import TemporaryDirectory
from typing import Any

from PIL import Image
from playwright.sync_api import sync_playwright

from pathing import build_grid, check, compare, diff, explain, find_path, load_scene, show
from pathing.view.render.plotter import photograph
from pathing.view.results.dispatch import panels_of
from scene.support.quantize import small_png

IMAGES = Path(__file__).parent / "images"


def save(name: str, thing: Any, size: tuple[int, int] = (1024, 640), **options: Any) -> None:
    (IMAGES / f"viewer-{name}.png").write_bytes(small_png(photograph(panels_of([thing]), size=size, **options)))


def samples() -> None:
    sheet = Image.new("RGB", (1284, 804), "white")
    for place, name in enumerate(("maze", "building", "hills", "courtyard")):
        route = find_path(build_grid(load_scene(name)), "player", "target")
        picture = photograph(panels_of([route]), size=(1280, 800), zoom=1.15).reduce(2)
        sheet.paste(picture, (644 * (place % 2), 404 * (place // 2)))
        if name == "hills":
            save("hills", route)
    sheet.save(IMAGES / "samples.jpg", quality=85, optimize=True)


def tower() -> None:
    route = find_path(build_grid(load_scene("tower")), "player", "target")
    sheet = Image.new("RGB", (1024, 1124), "white")
    for place, below in enumerate((None, 4.4)):
        sheet.paste(photograph(panels_of([route]), size=(1024, 560), zoom=0.9, below=below), (0, 564 * place))
    (IMAGES / "viewer-tower.png").write_bytes(small_png(sheet))


def navmesh() -> None:
    save("navmesh", find_path(build_grid(load_scene("tower"), method="navmesh"), "player", "target"))


def gateway() -> None:
    """The example that checking.md builds in its first block of Python."""
    names: dict[str, Any] = {}
    exec(re.findall(r"```python\n(.*?)```", (IMAGES.parent / "checking.md").read_text("utf-8"), re.DOTALL)[0], names)
    save("gateway-explain", explain(names["broken"]))
    save("gateway-diff", diff(names["level"], names["broken"]))


def yard() -> None:
    """The level that walkthrough.md begins with."""
    page = (IMAGES.parent / "walkthrough.md").read_text("utf-8")
    with TemporaryDirectory() as folder:
        path = Path(folder) / "yard.toml"
        path.write_text(re.findall(r"```toml yard.toml\n(.*?)```", page, re.DOTALL)[0], "utf-8")
        save("yard", explain(path))


def report() -> None:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        show(check("dungeon", "tower"), html=(path := Path(folder) / "report.html"))
        browser = playwright.chromium.launch(executable_path=which("chromium"), args=["--enable-unsafe-swiftshader"])
        page = browser.new_page(viewport={"width": 1100, "height": 620}, offline=True)
        page.goto(path.as_uri())
        page.frame_locator("iframe").locator("body[data-flying=no]").wait_for()
        page.wait_for_timeout(500)
        (IMAGES / "report.png").write_bytes(small_png(Image.open(BytesIO(page.screenshot())).convert("RGB")))


def main() -> None:
    samples()
    tower()
    navmesh()
    gateway()
    yard()
    report()
    level = load_scene("tutorial")
    grid = build_grid(level)
    save("route", find_path(grid, "player", "target"))
    save("height", find_path(build_grid(load_scene("hills")), "player", "target"), color_by="height")
    names = ["astar", "dijkstra", "jps", "bstar", "theta", "navmesh"]
    save("compare", compare(grid, "player", "target", algorithms=names), (1080, 760), zoom=0.9)
    save("diff", diff(level, level.update("Pillar", position=[-8, 1, 0]).remove("Crate")))
    save("replay", find_path(grid, (3, 9), (9, 14), algorithm="astar", trace=True), (1024, 720), step=24)


if __name__ == "__main__":
    main()
