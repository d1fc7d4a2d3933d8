"""Paint a `Plot` quickly, again and again.

Ticks, labels and the legend cost far more to draw than the data. An easel keeps its figure and a
copy of that background, and redraws the background only when it would look different.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter
from matplotlib.transforms import Bbox

from helpers.display.plots import Plot, Ticks
from helpers.display.style import SMALL_SIZE, ZOOM, font

DPI = 100 * ZOOM
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Easel:
    """One figure of its own, which pyplot never hears of."""

    def __init__(self) -> None:
        self.figure = Figure(dpi=DPI)
        self.canvas = FigureCanvasAgg(self.figure)
        self._axes_settings: Any = None
        self._rest_settings: Any = None
        self._xlim: Any = None

    def paint(self, plot: Plot, width: int, height: int) -> np.ndarray:
        """The plot as an RGB array of this size."""
        settings = (width, height, plot.x, plot.y, plot.log, plot.square, plot.axes)
        settings += (repr(plot.xticks), repr(plot.yticks))  # type: ignore[assignment]
        if settings != self._axes_settings:
            self._set_up_axes(plot, width, height)
            self._axes_settings, self._rest_settings = settings, None
        ax = self.ax
        for artist in self._data():
            artist.remove()
        ax.containers.clear()
        ax.dataLim.set_points(Bbox.null().get_points())
        ax.ignore_existing_data_limits = True
        ax.set_autoscale_on(True)
        self._fix_limits(plot)
        for layer in plot.layers:
            layer(ax)
        ax.autoscale_view()
        self._fix_limits(plot)

        data = sorted((a for a in self._data() if a.get_visible()), key=lambda a: a.zorder)
        self._paint_background(plot, data, width, height)
        for artist in data:
            ax.draw_artist(artist)
        return np.asarray(self.canvas.buffer_rgba())[:height, :width, :3].copy()

    def _paint_background(self, plot: Plot, data: list[Any], width: int, height: int) -> None:
        """The x axis is kept as a layer of its own, since a longer run changes nothing else."""
        ax, canvas = self.ax, self.canvas
        handles, labels = ax.get_legend_handles_labels()
        rest = (plot.square and ax.get_xlim(), ax.get_ylim(), labels, [_look(h) for h in handles])
        if rest != self._rest_settings:
            self._lay_out(plot, handles, labels, width, height)
            later = [ax.xaxis, *data]
            for artist in later:
                artist.set_visible(False)
            canvas.draw()
            for artist in later:
                artist.set_visible(True)
            self._rest = canvas.copy_from_bbox(self.figure.bbox)
            self._rest_settings, self._xlim = rest, None
        if ax.get_xlim() != self._xlim:
            canvas.restore_region(self._rest)
            if plot.axes:
                ax.draw_artist(ax.xaxis)
            self._background, self._xlim = canvas.copy_from_bbox(self.figure.bbox), ax.get_xlim()
        canvas.restore_region(self._background)

    def _data(self) -> list[Any]:
        ax = self.ax
        return [*ax.images, *ax.collections, *ax.patches, *ax.lines, *ax.texts, *ax.artists]

    def _fix_limits(self, plot: Plot) -> None:
        if plot.xlim is not None:
            self.ax.set_xlim(plot.xlim)
        if plot.ylim is not None:
            self.ax.set_ylim(plot.ylim)

    def _set_up_axes(self, plot: Plot, width: int, height: int) -> None:
        self.figure.clear()
        self.figure.set_size_inches((width + 0.01) / DPI, (height + 0.01) / DPI)
        self.ax = ax = self.figure.add_axes((0, 0, 1, 1))
        ax.set(xlabel=plot.x, ylabel=plot.y, aspect="equal" if plot.square else "auto")
        ax.set(**{f"{name}scale": "log" for name in plot.log})
        ax.tick_params(labelsize=9)
        _set_ticks(ax.xaxis, plot.xticks, "x" in plot.log, max(width // 95, 3))
        _set_ticks(ax.yaxis, plot.yticks, "y" in plot.log, max(height // 60, 3))
        if not plot.axes:
            ax.set_axis_off()

    def _lay_out(
        self, plot: Plot, handles: list[Any], labels: list[str], width: int, height: int
    ) -> None:
        """Place the axes, with the legend below, where it hides nothing."""
        measure = font(SMALL_SIZE).getlength
        left = right = bottom = 6.0
        if plot.axes:
            axis = self.ax.yaxis
            ticks = axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))
            left = max(36, *map(measure, ticks), 0) + (42 if plot.y else 16)
            right, bottom = 24, 58 if plot.x else 34
        self.figure.legends.clear()
        if labels:
            lengths = [measure(label) + 52 for label in labels]
            columns = len(labels) if sum(lengths) < width else max(int(width / max(lengths)), 1)
            spacing = {"handlelength": 1.6, "handletextpad": 0.5, "columnspacing": 1.2}
            self.figure.legend(
                handles, labels, loc="lower center", ncols=columns, fontsize=9, borderaxespad=0,
                labelspacing=0.3, **spacing,
            )  # fmt: skip
            bottom += 4 + 21 * -(-len(labels) // columns)
        box = Bbox.from_extents(left / width, bottom / height, 1 - right / width, 1 - 10 / height)
        self.ax.set_position(box)


def _look(handle: Any) -> str:
    """What a legend entry shows of its artist."""
    getters = ("get_color", "get_facecolor", "get_linestyle", "get_marker")
    return str([getattr(handle, name)() for name in getters if hasattr(handle, name)])


def _set_ticks(axis: Axis, ticks: Ticks, log: bool, most: int) -> None:
    """Label the ticks in plain text: mathtext is slow, and unsafe on a second thread."""
    axis.set_major_formatter(FuncFormatter(_number))
    axis.set_minor_formatter(NullFormatter())
    if isinstance(ticks, Mapping):
        axis.set_ticks(list(ticks), list(ticks.values()))
    elif ticks is not None:
        axis.set_ticks(list(ticks))
    elif log:
        axis.set_major_locator(LogLocator(numticks=most + 2))
    else:
        axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10]))
    axis.set_ticks([], minor=True)


def _number(value: float, _position: int | None = None) -> str:
    if abs(value) < 1e-300 or 1e-3 <= abs(value) < 1e6:
        return f"{value + 0:,g}".replace("-", "−")
    digits, exponent = f"{value:.3e}".split("e")
    power = "10" + str(int(exponent)).translate(SUPERSCRIPTS)
    return power if float(digits) == 1 else f"{float(digits):g}·{power}".replace("-", "−")
