"""A simulation's film, as film.js reads it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pathing.view.drawing import palette
from pathing.view.drawing.parts import Part
from pathing.view.results.film import Film
from scene.support.arrays import Floats

_UNITS = 512  # To a marker's width. Whole numbers that change slowly pack far better than floats.
_TRAIL_LIFT = 0.1  # Of a marker's width, over the floor.


def film_data(
    film: Film, origin: Floats, add: Callable[[Any, str], int], part: Callable[[str, Part], dict[str, Any]]
) -> dict[str, Any]:
    """`add` stores an array, and `part` a part. A track's positions are offsets from where its parts are stored."""
    unit, shape = film.stage.unit / _UNITS, film.stage.shape
    assert shape is not None
    # Agents and the target are modelled at the world's origin, and objects in their places.
    count = len(film.cast) + 1
    tracks = np.concatenate([film.tracks[:count] - origin, film.tracks[count:]])
    movers = []
    for mover in film.movers:
        placed = mover.part._replace(points=mover.part.points + origin * (mover.tracks.start < count))
        movers.append({"part": part("mover", placed), "first": mover.tracks.start, "count": len(mover.tracks)})
    return {
        "times": film.times.round(4).tolist(),
        "opensAt": film.opens_at,
        "unit": unit,
        "tracks": add(np.rint(tracks / unit).transpose(1, 0, 2).reshape(len(film.times), -1), "<i4"),
        "movers": movers,
        "keepsTrails": film.keeps_trails,
        "cast": [entry.text for entry in film.cast],
        "colors": add(np.array([palette.texel(entry.color) for entry in film.cast]), "=u4"),
        "trailLift": _TRAIL_LIFT * film.stage.unit,
        "height": film.agent_height,
        "arrivals": sorted(film.arrivals[np.isfinite(film.arrivals)].round(4).tolist()),
        "shut": [(time, add(shape.texels_of(cells), "<u4")) for time, cells in film.shut_cells()],
    }
