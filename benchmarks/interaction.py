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
