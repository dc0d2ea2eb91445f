"""Everything that draws. Its folders import one way, each only from those listed before it.

`drawing` turns scenes, grids and routes into named parts, and `results` adds every other kind of result. `render`
makes pixels of a drawing and `web` a page. `editor` is the interactive window. `show.py` chooses among them.
"""
