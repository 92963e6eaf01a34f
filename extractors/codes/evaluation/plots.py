"""Draws the curves of recall against budget."""

import csv
from dataclasses import astuple, fields
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ....kg.files.atomic import replacing
from .curves import (
    AVERAGE,
    HIERARCHY,
    HYBRIDS,
    LEAVES,
    PARENTS_AFTER,
    THRESHOLD,
    TOP,
    Curves,
    Point,
)

# The colours of Okabe and Ito, which stay apart for the colour-blind.
_STYLES = {
    AVERAGE: ("#0072B2", "-"),
    TOP: ("#E69F00", "-"),
    AVERAGE + PARENTS_AFTER: ("#0072B2", "--"),
    TOP + PARENTS_AFTER: ("#E69F00", "--"),
    **dict(zip(HYBRIDS, [("#CC79A7", "--"), ("#56B4E9", "-."), ("#000000", ":")], strict=True)),
}
# By file: the title, the level and the methods.
_FIGURES = {
    "leaves": ("Budget spent on leaves", LEAVES, [AVERAGE, TOP]),
    "hierarchy": (
        "Budget spent on the hierarchy",
        HIERARCHY,
        [AVERAGE, TOP, AVERAGE + PARENTS_AFTER, TOP + PARENTS_AFTER],
    ),
    "hybrid": ("Hybrid, with at most so many times the budget", LEAVES, [AVERAGE, TOP, *HYBRIDS]),
}


def write_plots(curves: Curves, folder: Path) -> list[Path]:
    """Three pictures, and their points as a table."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, (title, level, methods) in _FIGURES.items():
        figure = Figure(figsize=(11, 4.5), layout="constrained")
        figure.suptitle(title)
        for axes, measure in zip(figure.subplots(1, 2), ("micro", "macro"), strict=True):
            _draw(axes, curves, level, methods, measure)
        figure.axes[0].legend(loc="lower right", fontsize="small")
        with replacing(folder / f"{name}.png") as draft:
            figure.savefig(draft, dpi=130)
    with replacing(folder / "curves.csv") as draft, draft.open("w", newline="") as file:
        header = [field.name for field in fields(Point)]
        csv.writer(file).writerows([header, *sorted(astuple(point) for point in curves.points)])
    return [*(folder / f"{name}.png" for name in _FIGURES), folder / "curves.csv"]


def _draw(axes: Axes, curves: Curves, level: str, methods: list[str], measure: str) -> None:
    def recall(point: Point) -> float:
        return getattr(point, f"{measure}_recall")

    for method in methods:
        points, (colour, dashes) = curves.of(level, method), _STYLES[method]
        budgets = [point.budget for point in points]
        axes.plot(budgets, list(map(recall, points)), dashes, color=colour, label=method)
    (plain,) = curves.of(level, THRESHOLD)
    axes.axhline(recall(plain), color="#D55E00", linewidth=1, label="Plain threshold")
    axes.plot(plain.budget, recall(plain), "o", color="#D55E00")
    axes.axvline(curves.true_codes[level], color="#009E73", linewidth=1, label="True codes a note")
    axes.set(
        xlabel="Codes a note" + (", with parents" if level == HIERARCHY else ""),
        ylabel=f"{measure.capitalize()} recall",
        xlim=(0, curves.of(level, TOP)[-1].budget),
        ylim=(0, 1),
    )
    axes.grid(alpha=0.25)
