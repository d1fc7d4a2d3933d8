"""Lay panels out in rows, as one image."""

import threading
from base64 import b64encode
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from IPython.display import display

from helpers.display.easel import Easel
from helpers.display.pictures import MARGIN, Picture, in_rows
from helpers.display.plots import Plot
from helpers.display.style import WIDTH, ZOOM, title_strip
from helpers.imaging.files import encode

Panel = Picture | Plot
NARROWEST_PANEL, WIDEST_PANEL = 270, 760
LARGEST_FILE = 74_000  # Bytes, and under 100 KB as a URL. More would slow an explorer on Colab.
BUSY = 60_000  # If more pixels than this differ from the next one, a PNG will hardly fit.
# Formats: an extension, and options for OpenCV. The best JPEGs keep their colors sharp.
PNG = (".png", cv2.IMWRITE_PNG_COMPRESSION, 1, cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE)
JPEG = (".jpeg", cv2.IMWRITE_JPEG_QUALITY)
SHARP = (cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)
JPEGS: list[Any] = [(*JPEG, quality, *SHARP) for quality in (85, 70)]
JPEGS += [(*JPEG, quality) for quality in (70, 55, 40, 25, 15, 5)]

# With ipykernel 7 a slider's callback runs beside the cells, and Matplotlib is not thread-safe.
_drawing = threading.RLock()


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture of an explorer: `data` is a file of the `kind` "png" or "jpeg"."""

    rgb: np.ndarray
    kind: str
    data: bytes
    caption: str
    alt: str

    @property
    def url(self) -> str:
        """The file as text that a browser can show."""
        return f"data:image/{self.kind};base64,{b64encode(self.data).decode()}"

    @property
    def width(self) -> int:
        """How many pixels wide to show it."""
        return round(self.rgb.shape[1] / ZOOM)


class Sheet:
    """Paints lists of panels. It keeps an easel for each place, so repainting is quick."""

    def __init__(self, columns: int | None = None, height: int | None = None) -> None:
        self.columns, self.height = columns, height
        self.width = WIDTH  # With less, the panels take more rows, unless `columns` is set.
        self.bodies: list[np.ndarray] = []  # The panels last painted, without their titles.
        self._easels: defaultdict[int, Easel] = defaultdict(Easel)

    def paint(self, panels: Sequence[Panel]) -> np.ndarray:
        """The panels as one RGB array."""
        if not panels or not all(isinstance(panel, Panel) for panel in panels):
            raise ValueError("Give one or more panels: Picture(array) or Plot(...).")
        room = WIDTH if self.columns else max(self.width, NARROWEST_PANEL)
        columns = self.columns or min(len(panels), room // NARROWEST_PANEL)
        rows = [slice(first, first + columns) for first in range(0, len(panels), columns)]
        width = min(room // columns, WIDEST_PANEL)
        height = self.height or (360 if len(rows) == 1 else 250)
        with _drawing:
            titles = [title_strip(panel.title, width) for panel in panels]
            self.bodies = [
                self._easels[place].paint(panel, width, height)
                if isinstance(panel, Plot)
                else panel.paint(width, height)
                for place, panel in enumerate(panels)
            ]
        strips = [parts[row] for row in rows for parts in (titles, self.bodies)]
        return in_rows(strips, width, MARGIN)

    def frame(self, shown: Sequence[Any]) -> Frame:
        """Paint and compress a list of panels, in which strings make up the caption."""
        panels = [x for x in shown if not isinstance(x, str)]
        rgb, caption = self.paint(panels), " ".join(x for x in shown if isinstance(x, str))
        gray = all(isinstance(panel, Picture) and panel.is_gray for panel in panels)
        kind, data = compress(cv2.extractChannel(rgb, 0) if gray else rgb)
        alt = " ".join([*(f"{_describe(panel)}." for panel in panels), caption])
        return Frame(rgb, kind, data, caption, alt.strip())


def _describe(panel: Panel) -> str:
    if isinstance(panel, Plot) and panel.x and panel.y:
        return f"{panel.title or 'A plot'}: {panel.y} against {panel.x}"
    return panel.title or f"A {type(panel).__name__.lower()}"


def compress(picture: np.ndarray, largest: int = LARGEST_FILE) -> tuple[str, bytes]:
    """The kind and bytes of a small file: "png" for plots and masks, and "jpeg" for photos."""
    # A tenth of the rows, in bands as high as a JPEG's blocks, foretells a file's size.
    bands = np.arange(len(picture)) // 8
    sample = picture[bands % 10 == min(bands[-1], 5)]
    allowed = 1.1 * largest * len(sample) / len(picture)  # A forecast can err.
    is_photo = np.mean(sample[:, 1:] != sample[:, :-1]) * picture.shape[0] * picture.shape[1] > BUSY
    for format in JPEGS if is_photo else [PNG, *JPEGS]:
        if format is JPEGS[-1] or len(encode(sample, *format)) <= allowed:
            data = encode(picture, *format)
            if len(data) <= largest:
                break
    return format[0].removeprefix("."), data


def bundle(kind: str, data: bytes, width: int, alt: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """An image file as a cell's output and its metadata. In a narrow window it scrolls."""
    look = {"width": round(width / ZOOM), "alt": alt, "unconfined": True}
    return {f"image/{kind}": b64encode(data).decode(), "text/plain": alt}, {f"image/{kind}": look}


def show(*panels: Panel, alt: str, columns: int | None = None, height: int | None = None) -> None:
    """Show panels side by side.

    Args:
        alt: a sentence that says what the figure shows, for those who cannot see it.
        columns: panels in a row; by default up to four.
        height: the most pixels that one row may take.
    """
    rgb = Sheet(columns, height).paint(panels)
    kind, file = "png", encode(rgb, ".png", cv2.IMWRITE_PNG_COMPRESSION, 6)
    if len(file) > 120_000:  # Photos, which would make the notebook large.
        kind, file = "jpeg", encode(rgb, ".jpg", cv2.IMWRITE_JPEG_QUALITY, 82)
    data, metadata = bundle(kind, file, rgb.shape[1], alt)
    display(data, metadata=metadata, raw=True)
