"""Drawing with matplotlib."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from regprior.report.chart import Chart, Mark
from regprior.report.edges import GRAPH_EDGES, STATUSES

_ARROWS = {1: "-|>", -1: "|-|,widthA=0,widthB=0.4"}


def _axes(ax: Axes | None) -> Axes:
    """The given axes, or those of a new figure."""
    if ax is not None:
        return ax
    from matplotlib import pyplot  # picks a backend, which a caller with its own figure may not want

    return pyplot.subplots(layout="constrained")[1]


def draw(chart: Chart, ax: Axes | None) -> Axes:
    """Names are drawn as they are, where matplotlib would read `$` as the start of a formula."""
    ax = _axes(ax)
    for mark in chart.marks:
        _draw_mark(mark, ax)
    ax.set_title(chart.title, parse_math=False)
    ax.set_xlabel(chart.x_label, parse_math=False)
    ax.set_ylabel(chart.y_label, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    if chart.log_x:
        ax.set_xscale("log")
    if "x" in chart.shares:
        ax.set_xlim(0, 1)
    if "y" in chart.shares:
        ax.set_ylim(0, 1.02)
    if chart.rows:
        ax.set_yticks(range(len(chart.rows)), chart.rows, parse_math=False)
        ax.set_ylim(len(chart.rows) - 0.5, -0.5)
    if any(mark.label for mark in chart.marks):
        longest_first = chart.rows and not chart.shares
        ax.legend(
            loc="lower right" if longest_first else "best", frameon=False, fontsize="small", reverse=True
        )
    return ax


def _draw_mark(mark: Mark, ax: Axes) -> None:
    x, y, colour, label = mark.x, mark.y, mark.colour, mark.label or None
    match mark.kind:
        case "bars":
            ax.barh(y, x, height=0.65, color=colour, label=label)
        case "points":
            ax.plot(x, y, "o", markersize=4, color=colour, label=label)
        case "ring":
            ax.plot(x, y, "o", markersize=8, markerfacecolor="white", mew=2, color=colour, label=label)
        case "intervals":
            ax.plot(x, y, alpha=0.35, color=colour, label=label)
        case line:
            ax.plot(x, y, linestyle=line, color=colour, label=label)


def draw_gene(names: pd.Index, edges: pd.DataFrame, gene: int, ax: Axes | None) -> Axes:
    """One gene of `labelled_edges`, between its regulators and its targets."""
    ax, box = _axes(ax), {"boxstyle": "round,pad=0.5", "facecolor": "white"}
    ax.text(0, 0, names[gene], ha="center", va="center", weight="bold", bbox=box, parse_math=False)
    for side, own, other, align in ((-1, "target", "regulator", "right"), (1, "regulator", "target", "left")):
        rows = edges[edges[own] == gene]
        rows = rows.loc[rows.groupby("status").cumcount().nsmallest(GRAPH_EDGES).index].sort_index()
        for height, edge in zip((len(rows) - 1) / 2 - np.arange(len(rows)), rows.itertuples(), strict=True):
            ax.text(1.05 * side, height, names[getattr(edge, other)], ha=align, va="center", parse_math=False)
            (_, colour, line), alpha = STATUSES[edge.status], 0.4 if edge.weak else 1
            start, end = np.array([[0.3 * side, 0.4 * height], [side, height]])[::side]
            ax.plot(*zip(start, end, strict=True), linestyle=line, color=colour, alpha=alpha)
            if edge.sign:
                head = {"arrowstyle": _ARROWS[edge.sign], "color": colour, "alpha": alpha, "shrinkB": 0}
                ax.annotate("", end, 0.1 * start + 0.9 * end, arrowprops=head)
    handles = [ax.plot([], [], c=colour, ls=line, label=label)[0] for label, colour, line in STATUSES]
    ax.legend(handles=handles, loc="lower center", ncols=len(handles), frameon=False, fontsize="small")
    reach = GRAPH_EDGES / 2
    ax.set(xlim=(-1.6, 1.6), ylim=(-reach - 1.5, reach))
    ax.set_axis_off()
    return ax
