"""The legend that panels share, in a strip under them all."""

from collections.abc import Sequence

from vtkmodules.vtkRenderingCore import vtkRenderer

from pathing.view.render import cards
from pathing.view.render.actors import CardActor
from pathing.view.render.stage import Stage
from pathing.view.results.keys import key_of, shared_out

_MOST_HEIGHT = 0.4  # Of the picture's.


def add_strip(stages: Sequence[Stage], zoom: float) -> None:
    """The stages move up to make room, and again whenever the window's size changes."""
    window, renderer, card = stages[0].renderer.GetRenderWindow(), vtkRenderer(), CardActor()
    viewports = {layer: layer.GetViewport() for layer in window.GetRenderers()}  # With the one that draws borders.
    shared, own_keys = shared_out([key_of(stage) for stage in stages])
    for stage, key in zip(stages, own_keys, strict=True):
        stage.own_key = key
    renderer.InteractiveOff()
    renderer.SetBackground(1, 1, 1)
    renderer.AddViewProp(card.actor)
    window.AddRenderer(renderer)

    def lay_out(*_: object) -> None:
        width, height = window.GetSize()
        if card.key == (width, height):
            return
        strip = cards.legend_strip(shared.entries, shared.scales, "\n".join(shared.footnotes), width, zoom)
        card.show(strip, (width, height))
        share = min(card.size[1] / height, _MOST_HEIGHT)
        renderer.SetViewport(0, 0, 1, share)
        for layer, (left, bottom, right, top) in viewports.items():
            layer.SetViewport(left, share + bottom * (1 - share), right, share + top * (1 - share))

    lay_out()
    window.AddObserver("StartEvent", lay_out)
