"""A learner's own `scene.py` would hide the package of that name, with an error that says nothing of why."""

import importlib.util
from pathlib import Path


def refuse_another_scene_package() -> None:
    spec = importlib.util.find_spec("scene")
    if spec and spec.origin and not Path(spec.origin).with_name("py.typed").exists():
        raise ImportError(f"{spec.origin} hides unwalk's own `scene` package; rename it")
