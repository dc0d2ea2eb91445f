"""Agents that keep apart. Start at `crowd`.

Each tick, `following` picks the point that an agent heads for, `right_of_way` tells those in the way of a stalled agent
where to step aside, and `steering` makes the move. Only `steering` answers for safety, and only `right_of_way` for
progress.
"""
