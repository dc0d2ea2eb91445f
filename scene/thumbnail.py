"""Small pictures from above, drawn with Pillow, for a value left at the end of a notebook's cell."""

import base64
import html
from typing import Any

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from scene.objects import SceneObject
from scene.scene import Scene
from scene.support.arrays import Floats
from scene.support.quantize import small_png
from scene.support.values import folded

# Shared with the 3D views.
SLAB, PLAYER, TARGET, INK = "#3ca162", "#d9251d", "#ffd62a", "#1f2937"
OBSTACLE, GROUND, SCENERY = "#dcb280", "#47a56b", "#8ea1b5"

_LONGER_SIDE = 360  # Pixels.
_FINE = 2  # Supersampling, as Pillow's edges are jagged.
_SHADES = 12
_MOST_OUTLINED = 1000  # Triangles.
_PAPER = "#e6e9ee"


class TopView:
    """A rectangle of the world from above, with +X to the right and +Z up the picture."""

    def __init__(self, corner: Any, size: Any, color: str) -> None:
        self.corner, self.size = np.array(corner, np.float64), np.array(size, np.float64)
        self.pixels = np.maximum(np.rint(self.size / self.size.max() * _LONGER_SIDE), 8).astype(int) * _FINE
        self.image = Image.new("RGB", tuple(self.pixels.tolist()), color)
        self.pen = ImageDraw.Draw(self.image)

    def place(self, points: Any) -> Floats:
        """(..., 2) pixels for (..., 3) world points."""
        shares = (np.asarray(points)[..., ::2] - self.corner) / self.size
        return (shares * (1, -1) + (0, 1)).clip(-1000, 1000) * self.pixels

    def line(self, points: Any, color: str, width: float) -> None:
        if len(points) > 1:
            self.pen.line(self.place(points).ravel().tolist(), color, round(width * _FINE), "curve")

    def ends(self, player: Any, target: Any) -> None:
        for point, color in ((player, PLAYER), (target, TARGET)):
            if point is not None:
                at = self.place(point)
                self.pen.ellipse([*(at - 6 * _FINE), *(at + 6 * _FINE)], color, INK, _FINE // 2)

    def fill(self, item: SceneObject, color: str) -> None:
        """Paint an object. Higher is lighter, which shows a house's walls on its floor, and a terrain's hills."""
        assert item._inner.solid is not None and item._inner.pose is not None
        if item.tiles is not None:
            self._fill_tiles(item.tiles, item._inner.pose.apply(np.array([(0.0, 0, 0), (1, 0, 0), (0, 0, 1)])), color)
            return
        points, faces = item._inner.solid.triangles()
        corners = self.place(points)[faces]
        heights = points[faces, 1].max(axis=1)
        levels = np.rint(_SHADES * (heights - heights.max()) / max(np.ptp(heights), 1.0))
        is_speck = np.abs(corners[:, 1:] - corners[:, :1]).max(axis=(1, 2)) < _FINE
        triangles = corners.reshape(-1, 6)
        channels = np.array(ImageColor.getrgb(color)[:3])
        if len(faces) <= _MOST_OUTLINED:
            for triangle in triangles[~is_speck].tolist():
                self.pen.line([*triangle, *triangle[:2]], tuple((channels // 2).tolist()), _FINE + 1)
        for level in np.unique(levels):
            shade = tuple((channels * (1 + 0.3 * level / _SHADES)).astype(int).tolist())
            here = levels == level
            self.pen.point(triangles[here & is_speck].ravel().tolist(), shade)
            for triangle in triangles[here & ~is_speck].tolist():
                self.pen.polygon(triangle, shade, shade)

    def picture(self) -> Image.Image:
        return self.image.reduce(_FINE)

    def _fill_tiles(self, tiles: Any, frame: Floats, color: str) -> None:
        origin, along_x, along_z = self.place(frame)
        to_tiles = np.linalg.pinv(np.column_stack([along_z - origin, along_x - origin]))
        matrix = np.column_stack([to_tiles, -to_tiles @ origin]).ravel().tolist()
        mask = Image.fromarray(tiles).transform(self.image.size, Image.Transform.AFFINE, matrix)
        self.image.paste(color, mask=mask)


def top_view(level: Scene) -> TopView:
    """Obstacles are painted last, so that no other roof hides them."""
    settings = level.settings
    ends = [end for end in (level.player, level.target) if end is not None]
    if settings.size is not None:
        size = np.array(settings.size)
        corner = np.array(settings.center or (0, 0, 0))[::2] - size / 2
    else:
        points = np.vstack([level._inner.index.bounds().reshape(-1, 3), *ends])[:, ::2]
        low, high = (points.min(axis=0), points.max(axis=0)) if len(points) else (np.zeros(2), np.zeros(2))
        margin = max((high - low).max() / 25, 1.0)
        corner, size = low - margin, high - low + 2 * margin
    view = TopView(corner, size, _PAPER)
    owners = level._inner.owners
    masks = (settings.unwalkable, settings.ground, settings.costs)
    mask, ground, costly = ({folded(layer) for layer in layers or ()} for layers in masks)
    for solid in sorted(owners, key=lambda solid: (solid.layer in mask, solid.layer in costly, solid.bounds[4])):
        usual = GROUND if solid.layer in ground else OBSTACLE if solid.layer in mask else SCENERY
        view.fill(owners[solid], owners[solid].color or usual)
    view.ends(level.player, level.target)
    return view


def captioned(view: TopView, summary: str) -> dict[str, Any]:
    """What a notebook shows: the picture, with the summary under it."""
    encoded = base64.b64encode(small_png(view.picture())).decode()
    picture = f'<img alt="Seen from above" src="data:image/png;base64,{encoded}">'
    return {"text/html": f"<div>{picture}<pre>{html.escape(summary)}</pre></div>", "image/png": encoded}
