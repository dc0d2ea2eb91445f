"""Agents and patrols through time. Start at `simulation`."""
