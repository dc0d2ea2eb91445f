"""The interactive window.

`state` holds all that the window knows, `commands` and `pointer` say what keys, buttons and the mouse do to it,
and `presenter` and `controls` say how it looks. None of those needs VTK. `window` joins them to a real window.
"""
