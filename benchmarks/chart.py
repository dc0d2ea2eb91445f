"""The chart of query times."""

from pathlib import Path

_COLORS = ["#9aa3af", "#6b7280", "#cbd0d8", "#7ba4f4", "#2563eb"]


def draw_chart(queries: dict[str, dict[str, float]], path: Path) -> None:
    """`queries` holds seconds per query, by map and then by entrant."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 1.4 + 0.36 * len(queries)), dpi=110, layout="constrained")
    axes = figure.subplots()
    for entrant, color in zip(next(iter(queries.values())), _COLORS, strict=True):
        spent = [1e3 * by_entrant[entrant] for by_entrant in queries.values()]
        axes.scatter(spent, range(len(spent)), s=70, color=color, label=entrant, zorder=3, edgecolors="white")
    axes.set_yticks(range(len(queries)), list(queries), parse_math=False)
    axes.set(xscale="log", xlabel="milliseconds per query (less is better)", ylim=(len(queries) - 0.5, -0.5))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(color="#e5e7eb")
    axes.spines[:].set_visible(False)
    axes.tick_params(which="both", length=0)
    figure.legend(loc="outside upper center", ncols=len(_COLORS), frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path)
