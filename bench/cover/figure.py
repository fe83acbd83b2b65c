"""Labels and regret against the stream's length."""

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullFormatter

from bench.cover.runs import METHODS, Outcome

STYLES: dict[str, dict[str, Any]] = {
    "ACTIVE COVER": {"color": "#d55e00", "zorder": 3},
    "no cover": {"color": "#e69f00", "linestyle": "--"},
    "Oracular CAL": {"color": "#009e73"},
    "IWAL": {"color": "#0072b2", "linestyle": "--"},
    "passive": {"color": "black", "linestyle": ":"},
}


def draw(outcomes: Sequence[Outcome]) -> Figure:
    """A column for each problem: labels above, and regret below."""
    figure = Figure(figsize=(max(2.6 * len(outcomes), 7), 5.2), layout="constrained")
    panels = figure.subplots(2, len(outcomes), sharex="col", squeeze=False)
    for outcome, above, below in zip(outcomes, *panels, strict=True):
        for column, method in enumerate(METHODS):
            style, lengths = {"marker": ".", **STYLES[method]}, outcome.problem.lengths
            below.semilogx(lengths, 100 * outcome.regrets[:, column], label=method, **style)
            if method != "passive":
                above.loglog(lengths, outcome.labels[:, column], **style)
        above.set_title(outcome.problem.name, fontsize="medium", parse_math=False)
        below.set_xlabel("rows")
        for axis in (above.yaxis, below.xaxis):
            axis.set(major_formatter=EngFormatter(sep=""), minor_formatter=NullFormatter())
        for axes in (above, below):
            axes.spines[["top", "right"]].set_visible(False)
    panels[0, 0].set_ylabel("labels")
    panels[1, 0].set_ylabel("regret, in points of error")
    handles = panels[1, 0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside lower center", ncols=len(METHODS), frameon=False)
    return figure
