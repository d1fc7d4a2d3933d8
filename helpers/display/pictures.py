"""`Picture`: a panel that shows an array, pixel for pixel and without Matplotlib's overhead."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import cv2
import matplotlib
import numpy as np
from matplotlib.colors import to_rgba_array
from numpy.typing import ArrayLike
from PIL import Image, ImageColor, ImageDraw

from helpers.display.style import COLORS, INK, ORANGE, SMALL_SIZE, font

MARGIN, BAR_HEIGHT = 6, 38


@dataclass(eq=False)
class Picture:
    """An array as a picture.

    Args:
        values: a mask, spins, gray values, or an RGB or RGBA photo.
        title: plain text above it.
        limits: the values at the two ends of the color scale. By default 0 and 255 for uint8, and
            otherwise 0 and 1, so that False and −1 are black, and True and +1 are white.
        cmap: a Matplotlib colormap, drawn with a color bar; or "labels", which shows 0 as white
            and 1, 2, … in the course's colors.
        outline: a mask whose edge is traced in orange.
        text: one string for each cell of a small grid.
    """

    values: ArrayLike
    title: str = ""
    limits: tuple[float, float] | None = None
    cmap: str | None = None
    outline: ArrayLike | None = None
    text: ArrayLike | None = None

    @property
    def is_gray(self) -> bool:
        """Whether it is painted without color."""
        return np.ndim(self.values) == 2 and self.cmap is None and self.outline is None

    def paint(self, width: int, height: int) -> np.ndarray:
        """The panel as an RGB array of at most this size, plus any color bar."""
        values = np.asarray(self.values)
        if values.ndim < 2 or values.shape[2:] not in ((), (3,), (4,)) or values.size == 0:
            raise ValueError(f"A picture has shape (H, W) or (H, W, 3), not {values.shape}.")
        rows, columns = values.shape[:2]
        has_bar = self.cmap not in (None, "labels")
        scale = min((width - 2 * MARGIN) / columns, (height - MARGIN) / rows, 90)
        size = (max(int(columns * scale), 1), max(int(rows * scale), 1))
        low, high = self.limits or (0, 255 if values.dtype == np.uint8 else 1)

        if self.cmap == "labels":
            colors = np.where(values > 0, (values - 1) % len(COLORS) + 1, 0)
            rgb = _resize(_bytes(["white", *COLORS]).take(colors, axis=0), size)
        else:
            rgb = _colorize(_resize(_levels(values, low, high), size), self.cmap)
        if self.outline is not None:
            inside = cv2.resize(np.uint8(255) * (np.asarray(self.outline) > 0), size) > 127
            edge = cv2.morphologyEx(inside.view(np.uint8), cv2.MORPH_GRADIENT, np.ones((3, 3)))
            rgb[edge > 0] = ImageColor.getrgb(ORANGE)
        if scale >= 20:  # Cells large enough to count get a grid.
            rgb[np.arange(1, rows) * size[1] // rows] = 150
            rgb[:, np.arange(1, columns) * size[0] // columns] = 150
        if self.text is not None:
            rgb = _write(rgb, np.asarray(self.text).reshape(rows, columns))
        rgb = cv2.copyMakeBorder(rgb, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=(150, 150, 150))
        if has_bar:
            rgb = stack([rgb, _color_bar(self.cmap, low, high, max(size[0], min(width, 160)))])
        return rgb


def Probability(values: ArrayLike, title: str = "") -> Picture:
    """A picture of probabilities, with a color bar from 0 to 1."""
    return Picture(values, title, limits=(0, 1), cmap="cividis")


def stack(parts: list[np.ndarray]) -> np.ndarray:
    """RGB arrays one above the other, centered on white."""
    width = max(part.shape[1] for part in parts)
    return in_rows([[part] for part in parts], width)


def in_rows(rows: list[list[np.ndarray]], width: int, margin: int = 0) -> np.ndarray:
    """Centered rows of RGB arrays on white, each array at the top of a place `width` wide."""
    tops = np.cumsum([0, *(max(map(len, row)) for row in rows)])
    rgb = np.full((tops[-1] + margin, width * len(rows[0]), 3), 255, np.uint8)
    for top, row in zip(tops, rows):
        for place, part in enumerate(row):
            left = (rgb.shape[1] - width * len(row)) // 2 + place * width
            left += (width - part.shape[1]) // 2
            rgb[top : top + len(part), left : left + part.shape[1]] = part
    return rgb


def _levels(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """Bytes that run from 0 at `low` to 255 at `high`. NaN becomes 0."""
    if values.dtype == np.uint8 and (low, high) == (0, 255):
        return values
    levels = (values.astype(np.float32, "C") - low) * np.float32(255 / ((high - low) or 1))
    return cv2.convertScaleAbs(cv2.patchNaNs(levels.clip(0, 255), 0))


def _bytes(colors: Any) -> np.ndarray:
    return np.round(255 * to_rgba_array(colors)[:, :3]).astype(np.uint8)


@lru_cache
def _palette(cmap: str) -> np.ndarray:
    return _bytes(matplotlib.colormaps[cmap](np.linspace(0, 1, 256)))[:, None]


def _resize(levels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Enlarge to crisp squares, or else average. Near the same size, interpolating is quicker."""
    scale = size[0] / levels.shape[1]
    how = (
        cv2.INTER_NEAREST if scale >= 3 else cv2.INTER_LINEAR if 0.7 < scale < 1 else cv2.INTER_AREA
    )
    return cv2.resize(levels, size, interpolation=how)


def _colorize(levels: np.ndarray, cmap: str | None) -> np.ndarray:
    if levels.ndim == 2 and cmap is None:
        return cv2.cvtColor(levels, cv2.COLOR_GRAY2RGB)
    if levels.ndim == 2:
        return cv2.applyColorMap(levels, _palette(cmap))
    if levels.shape[2] == 3:
        return levels
    squares = (np.indices(levels.shape[:2]) // 10).sum(0) % 2  # A checkerboard shows through.
    behind = Image.fromarray((255 - 45 * squares).astype(np.uint8)).convert("RGBA")
    return np.array(Image.alpha_composite(behind, Image.fromarray(levels)).convert("RGB"))


def _write(rgb: np.ndarray, text: np.ndarray) -> np.ndarray:
    image = Image.fromarray(rgb)
    cell = image.height / len(text)
    face = font(int(np.clip(1.4 * cell / max(len(str(word)) + 1 for word in text.flat), 10, 22)))
    for (row, column), word in np.ndenumerate(text):
        x, y = (column + 0.5) * cell, (row + 0.5) * cell
        color = INK if rgb[int(y), int(x)] @ [0.3, 0.6, 0.1] > 130 else "white"
        ImageDraw.Draw(image).text((x, y), str(word), color, face, anchor="mm")
    return np.array(image)


@lru_cache(maxsize=16)
def _color_bar(cmap: str, low: float, high: float, width: int) -> np.ndarray:
    bar = Image.new("RGB", (width, BAR_HEIGHT), "white")
    ramp = np.tile(np.linspace(0, 255, width).astype(np.uint8), (10, 1))
    bar.paste(Image.fromarray(_colorize(ramp, cmap)), (0, 6))
    for share, anchor in ((0, "la"), (0.5, "ma"), (1, "ra")):
        label = f"{low + share * (high - low):.3g}".replace("-", "−")
        ImageDraw.Draw(bar).text((share * width, 18), label, INK, font(SMALL_SIZE), anchor=anchor)
    return np.asarray(bar)
