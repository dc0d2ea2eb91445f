"""unwalk compare --trials"""

from collections.abc import Sequence
from typing import Any

from pathing.cli.options import ResultOptions
from pathing.cli.output import remark, say, say_json
from pathing.cli.progress import working

_LEGEND = "S is the start, G the goal, # a wall, and a number a cell's cost"


def try_on_small_grids(
    algorithms: Sequence[Any], options: dict[str, Any], trials: int, seed: int, picture: ResultOptions, json: bool
) -> bool:
    """Whether every algorithm found the cheapest route on every grid."""
    from pathing.routing.trials import LONGEST_SIDE, smallest_failure
    from pathing.search.table import Query, name_of

    queries = [Query(algorithm, **options) for algorithm in algorithms or ["astar"]]
    if not all(query.is_own for query in queries):
        raise ValueError("--trials tries your own code: name it by --algorithm or --heuristic, as FILE.py:FUNCTION")
    if trials < 1 or seed < 0:
        raise ValueError(f"--trials must be 1 or more and --seed 0 or more, not {trials} and {seed}")
    names = [name_of(query.algorithm) + f" with {name_of(query.heuristic)}" * query.has_heuristic for query in queries]
    with working("Trying"):
        failures = [smallest_failure(query, trials, seed) for query in queries]
    if json:
        rows = [
            {"algorithm": name, "passed": failure is None}
            | (failure.board._asdict() | {"hint": "\n".join(failure.sentences)} if failure else {})
            for name, failure in zip(names, failures, strict=True)
        ]
        say_json({"trials": trials, "seed": seed, "algorithms": rows})
    for name, failure in () if json else zip(names, failures, strict=True):
        if failure is None:
            grids = f"{trials:,} flat grids of up to {LONGEST_SIDE} x {LONGEST_SIDE} cells, with walls and costs"
            say(f"{name} was right on all {grids} (seed {seed}).")
        else:
            say("{} fails on this grid of {} x {} cells, the smallest found:".format(name, *failure.board.cost.shape))
            say(
                "\n".join(
                    ["", failure.board.picture(), "", f"{_LEGEND}.", *failure.sentences, "", failure.board.code()]
                )
            )
    if routes := [failure.route for failure in failures if failure]:
        picture.present(routes[0])
    elif picture or picture.show:
        remark("nothing failed, so there is nothing to draw")
    return not routes
