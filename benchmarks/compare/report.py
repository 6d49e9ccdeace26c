"""The figures as Markdown tables, and as a plot."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from benchmarks.compare.systems import ENGINES

Figures = Mapping[str, Mapping[str, Mapping[str, Any]]]  # language, system, measure
NAMES = {"en": "English", "hu": "Hungarian", "de": "German", "pt": "Portuguese"}
_DECIMALS = {"sentence ms": 2, "start s": 2, "CLI sentence s": 2, "lemma": 1, "UPOS": 1}


def table(figures: Figures, columns: Sequence[str]) -> str:
    """Lay out some columns of the figures, with a row for each language and system."""

    def cell(measure: str, value: float | None) -> str:
        return "" if value is None else f"{value:,.{_DECIMALS.get(measure, 0)}f}"

    rows = [["", "system", *columns], ["---"] * (len(columns) + 2)]
    rows += [
        [language, name, *(cell(column, row.get(column)) for column in columns)]
        for language, systems in figures.items()
        for name, row in systems.items()
        if not row.keys().isdisjoint(columns)
    ]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def plot(figures: Figures, path: Path) -> None:
    """Draw accuracy against speed."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(3 * len(figures) + 1, 5.6), layout="constrained")
    grid = figure.subplots(2, len(figures), sharex=True, squeeze=False)
    for row, measure in zip(grid, ("lemma", "UPOS"), strict=True):
        row[0].set_ylabel(f"{measure} right, %")
        for axes, (language, systems) in zip(row, figures.items(), strict=True):
            axes.set(xscale="log", title=NAMES[language] if measure == "lemma" else "")
            axes.margins(0.2)
            axes.set_xticks([3000, 10_000, 30_000], ["3,000", "10,000", "30,000"])
            axes.set_xticks([], minor=True)
            axes.grid(alpha=0.25)
            for name, row in systems.items():
                if measure in row and name != "simplemma":  # it is far off to the right
                    point = row["unseen"], row[measure]
                    colour, marker = ("#1558d6", "o") if name in ENGINES else ("#666666", "s")
                    axes.plot(*point, marker, color=colour)
                    offset = {"crf": (14, -4), "hmm": (18, -4), "UDPipe 1": (0, -14)}.get(
                        name, (0, 6)
                    )
                    style = {"color": colour, "ha": "center", "fontsize": 9}
                    axes.annotate(name, point, offset, textcoords="offset points", **style)
    figure.supxlabel(
        "words a second on one core, from unseen raw text (Lemmata in blue)", fontsize=10
    )
    figure.savefig(path, dpi=110)
