"""The solver behind `removal`, on a bare graph in which each node needs a set of objects gone.

This is Hauser's minimum constraint removal problem (2014), which is NP-hard. A greedy search gives an answer, and A*
over pairs of a node and a set then beats it or proves it, unless its work runs out. Sets are the bits of an integer.
"""

import heapq
import math
from collections import defaultdict, deque
from typing import NamedTuple

from pathing.audit.bit_sets import members

MOST_WORK = 1_500_000  # Comparisons of sets: counted, not timed, so that the answer is the same on any machine.
_MOST_TIES = 6


class Areas(NamedTuple):
    needs: list[int]
    neighbours: list[list[int]]  # Where one can go from each node. A link goes only one way.


class Solution(NamedTuple):
    sets: list[int]  # Of one size. Empty when no removal joins the nodes.
    at_least: int  # No smaller set will do.


def smallest_sets(areas: Areas, start: int, goal: int, most_work: int = MOST_WORK) -> Solution:
    """
    >>> smallest_sets(Areas([0, 0b011, 0b100, 0], [[1, 2], [0, 3], [0, 3], [1, 2]]), 0, 3)
    Solution(sets=[4], at_least=1)
    """
    greedy = _greedy(areas, start, goal)
    if greedy is None:
        return Solution([], 0)
    exact = _exact(areas, start, goal, greedy.bit_count(), most_work)
    return exact if exact.sets else Solution([_trimmed(areas, start, goal, greedy, exact.at_least)], exact.at_least)


def _greedy(areas: Areas, start: int, goal: int) -> int | None:
    """Dijkstra that keeps one set for each node."""
    frontier = [(0, start, areas.needs[start])]
    done = set()
    while frontier:
        _, node, removed = heapq.heappop(frontier)
        if node == goal:
            return removed
        if node not in done:
            done.add(node)
            for other in areas.neighbours[node]:
                if other not in done:
                    more = removed | areas.needs[other]
                    heapq.heappush(frontier, (more.bit_count(), other, more))
    return None


def _trimmed(areas: Areas, start: int, goal: int, removed: int, at_least: int) -> int:
    """Put back each object that the way does not need gone, until no fewer could do or the work runs out."""
    work = 0
    for member in members(removed & ~areas.needs[start]):
        if removed.bit_count() == at_least or work > MOST_WORK:
            break
        kept = ~removed | 1 << member
        seen, frontier = {start}, [start]
        for node in frontier:
            fresh = [other for other in areas.neighbours[node] if other not in seen and not areas.needs[other] & kept]
            seen.update(fresh)
            frontier += fresh
        work += len(seen)
        if goal in seen:
            removed = ~kept
    return removed


def _exact(areas: Areas, start: int, goal: int, size: int, most_work: int) -> Solution:
    """The smallest sets, given that one of `size` exists."""
    needs = areas.needs
    ahead = _still_needed(areas, goal)
    settled: list[list[int]] = [[] for _ in needs]
    # The way on may pass through any object that is gone already, so a set is as near as its nearest member.
    first = needs[start]
    frontier = [(first.bit_count() + ahead[start], ahead[start], start, first, ahead[start] if first else math.inf)]
    found: list[int] = []
    at_least = work = 0
    while frontier and work < most_work and len(found) < _MOST_TIES:
        bound, _, node, removed, nearest = heapq.heappop(frontier)
        if bound > size:
            break
        at_least = max(at_least, int(bound))
        if bound == size > 1:
            break  # Nothing beats the set in hand. Ties are worth listing only for single objects.
        work += len(settled[node]) // 4 + 1
        if any(earlier | removed == removed for earlier in settled[node]):
            continue
        settled[node].append(removed)
        if node == goal:
            found.append(removed)
            size = removed.bit_count()
            continue
        work += 3 * len(areas.neighbours[node])
        for other in areas.neighbours[node]:
            more = removed | needs[other]
            left = min(nearest, ahead[other])
            if (estimate := more.bit_count() + left) <= size:
                heapq.heappush(frontier, (estimate, left, other, more, left if needs[other] else nearest))
    return Solution(found, min(at_least, size))


def _still_needed(areas: Areas, goal: int) -> list[float]:
    """For each node, a lower bound on the objects that a way to the goal needs beyond the node's own.

    It is the distance in a looser graph, where a node needs only its first object, and nodes that share it merge.
    A merged node is named by its object, as a number below 0.
    """
    names = [-(need & -need).bit_length() if need else node for node, need in enumerate(areas.needs)]
    sources: dict[int, set[int]] = defaultdict(set)
    for name, others in zip(names, areas.neighbours, strict=True):
        for other in others:
            sources[names[other]].add(name)
    beyond = {names[goal]: 0}
    frontier = deque([names[goal]])
    while frontier:
        name = frontier.popleft()
        distance = beyond[name] + (name < 0)
        for other in sources[name]:
            if distance < beyond.get(other, math.inf):
                beyond[other] = distance
                (frontier.append if name < 0 else frontier.appendleft)(other)
    return [
        min(beyond.get(name, math.inf) for name in [~member for member in members(need)] or [node])
        for node, need in enumerate(areas.needs)
    ]
