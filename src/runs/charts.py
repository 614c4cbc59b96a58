"""Charts as SVG."""

import io
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import MaxNLocator

from .files import write_atomically
from .result import Chart, HeatMap, Histogram, Intervals


def svg(section: Chart | Histogram | Intervals | HeatMap) -> bytes:
    # Labels may hold users' file names, where `$` must not begin a formula.
    with matplotlib.rc_context({"text.parse_math": False, "svg.hashsalt": "plyground"}):
        figure = Figure(figsize=(8, 3.4), layout="constrained")
        axes = figure.subplots()
        if isinstance(section, HeatMap):
            _draw_heat_map(figure, axes, section)
        else:
            _draw_plot(figure, axes, section)
        image = io.BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    return image.getvalue()


def write_svg(section: Chart | Intervals, folder: Path) -> Path:
    """Save a run's main chart for use outside its report, and give the file."""
    write_atomically(path := folder / "chart.svg", svg(section))
    return path


def _draw_plot(figure: Figure, axes: Axes, section: Chart | Histogram | Intervals) -> None:
    axes.set_xlabel(section.x_label)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    if isinstance(section, Chart):
        _draw_lines(axes, section)
    elif isinstance(section, Intervals):
        figure.set_figheight(1 + 0.3 * len(section.estimates))
        _draw_intervals(axes, section)
    else:
        axes.hist(section.values, bins=41)
        axes.set_ylabel("count")


def _draw_heat_map(figure: Figure, axes: Axes, section: HeatMap) -> None:
    reach = 1.5 * max(abs(value) for row in section.values for value in row) or 1  # pale enough
    image = axes.imshow(section.values, cmap="RdBu", vmin=-reach, vmax=reach, aspect="auto")
    figure.colorbar(image, label=section.unit)
    axes.set_xticks(range(len(section.column_names)), section.column_names)
    axes.set_yticks(range(len(section.row_names)), section.row_names)
    for row, values in enumerate(section.values):
        for column, value in enumerate(values):
            axes.text(column, row, f"{value:+z.2f}", ha="center", va="center")


def _draw_intervals(axes: Axes, section: Intervals) -> None:
    for row, metric in enumerate(section.estimates.values()):
        if metric.ci95:
            axes.plot(metric.ci95, (row, row), color="C0")
        if metric.value is not None:
            axes.plot(metric.value, row, "o", color="C0")
    axes.axvline(0, color="0.4", linewidth=0.8, linestyle="--")
    axes.set_yticks(range(len(section.estimates)), list(section.estimates))
    axes.set_ylim(len(section.estimates) - 0.5, -0.5)


def _draw_lines(axes: Axes, chart: Chart) -> None:
    colours = matplotlib.rcParams["axes.prop_cycle"]
    axes.set_prop_cycle(cycler(linestyle=["-", "--", ":"]) * colours)
    for series in chart.series:
        marker = "o" if len(series.x) <= 30 else None
        (line,) = axes.plot(series.x, series.y, label=series.label, marker=marker, markersize=4)
        if series.low is not None and series.high is not None:
            axes.fill_between(series.x, series.low, series.high, color=line.get_color(), alpha=0.18)
    for height in chart.rules:
        axes.axhline(height, color="0.4", linewidth=0.8, linestyle="--")
    axes.set_ylabel(chart.y_label)
    if chart.log_x:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
    elif all(float(x).is_integer() for series in chart.series for x in series.x):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if len(chart.series) > 1:
        columns = 1 + len(chart.series) // 17
        axes.legend(loc=(1.02, 0), frameon=False, fontsize="small", ncols=columns)
