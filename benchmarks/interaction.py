"""How quickly a living scene answers: a drag in the window, and a crowd in the simulation."""

import time

import numpy as np

from pathing import Scene, SceneObject, Simulation, build_grid

SIDE = 256


def cluttered_level(objects: int = 2000) -> Scene:
    """256 x 256 cells strewn with boxes, spheres and capsules, and an end in each of two opposite corners."""
    random = np.random.default_rng(0)
    clutter = [
        SceneObject(
            f"Prop {number}",
            layer="UnWalk",
            shape=("box", "sphere", "capsule")[number % 3],
            position=(x, 0.5, z),
            rotation=(0, random.uniform(0, 360), 0),
            scale=random.uniform(0.8, 2, 3),
        )
        for number, (x, z) in enumerate(random.uniform(-122, 122, (objects, 2)))
    ]
    return Scene(clutter, player=(-126.5, 0, -126.5), target=(126.5, 0, 126.5), settings={"size": (SIDE, SIDE)})


def drag_milliseconds(*, frames: int = 100) -> float:
    """The median processor time for one frame of dragging an obstacle across the route, rendering aside.

    It covers the edit, the rescan, the search from corner to corner, and handing the new geometry to VTK.
    """
    from pathing.view.editor.picking import Ray
    from pathing.view.editor.pointer import Pointer
    from pathing.view.editor.presenter import Presenter
    from pathing.view.editor.state import Editor
    from pathing.view.render.stage import Stage, new_plotter

    wall = SceneObject("Wall", layer="UnWalk", shape="box", position=(-10, 3, 10), size=(12, 6, 2))
    editor = Editor(build_grid(cluttered_level(1999).add(wall)))
    stage = Stage(new_plotter(off_screen=True))
    pointer, presenter = Pointer(editor), Presenter(editor, stage)
    presenter.update()
    rays = [Ray(np.array([at, 50, -at]), np.array([0.0, -1, 0])) for at in np.linspace(-10, 10, frames + 1)]
    pointer.grab(rays[0])
    seconds = []
    for ray in rays[1:]:
        began = time.process_time()
        pointer.drag(ray)
        presenter.update()
        seconds.append(time.process_time() - began)
    stage.plotter.close()
    assert editor.level["Wall"].position == (10, 3, -10) and editor.routes[0]
    return 1000 * float(np.median(seconds))


def simulation_speed(*, agents: int = 200, seconds: float = 20) -> float:
    """Simulated seconds per second of processor time; above 1 is faster than real time.

    Eight doors slide to and fro among 2,000 objects. Half the agents cross the level and half chase a moving target.
    """
    level = cluttered_level()
    for number, x in enumerate(range(-105, 106, 30)):
        patrol = {"points": [(x, 0.5, x - 15), (x, 0.5, x + 15)], "speed": 2}
        level = level.add(SceneObject(f"Door {number}", layer="UnWalk", shape="box", size=(1, 2, 12), patrol=patrol))
    grid = build_grid(level)
    starts, goals = grid.center_of(grid.sample(2 * agents, seed=0)).reshape(2, agents, 3)
    crowd = [{"position": starts[n], "target": goals[n] if n % 2 else None} for n in range(agents)]
    level = level.replace(agents=crowd, target_patrol={"points": [(126.5, 0, 100), (126.5, 0, -100)], "speed": 2})
    Simulation(level).step(1)  # Loads the kernels.
    began = time.process_time()
    Simulation(level).step(seconds)
    return seconds / (time.process_time() - began)
