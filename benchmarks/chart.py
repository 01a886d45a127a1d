"""Draws the samples of peers.py: `python benchmarks/chart.py SAMPLES.json CHART.svg`."""

import json
import sys
from pathlib import Path
from statistics import median

from matplotlib import rcParams
from matplotlib.figure import Figure


def draw(samples: dict[str, dict[str, list[float]]]) -> Figure:
    figure = Figure(figsize=(9, 2.6), layout="constrained")
    names = list(samples)
    colours = ["#0072b2" if name == "MES Curator" else "#aab2bd" for name in names]
    for axes, kind in zip(figure.subplots(1, 3, sharey=True), samples[names[0]], strict=True):
        bars = axes.barh(names, [median(samples[name][kind]) for name in names], color=colours)
        axes.bar_label(bars, fmt="{:#.3g} s", padding=3)
        axes.set(title=kind, xticks=[], xmargin=0.35, ylim=(len(names) - 0.5, -0.5))
        axes.tick_params(length=0)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    return figure


if __name__ == "__main__":
    rcParams["svg.fonttype"] = "none"
    draw(json.loads(Path(sys.argv[1]).read_text("utf-8"))).savefig(
        sys.argv[2], metadata={"Date": None}
    )
