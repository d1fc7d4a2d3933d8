"""The still picture of an explorer, which is what a saved notebook holds of it.

It shares an output with the widget, and shows wherever widgets do not, as on GitHub. JupyterLab,
though, insists on the widget even when its kernel is gone. So a second output holds a hidden spare,
which explorer.css uncovers in that case. Neither output changes after the cell has run.
"""

import html
from collections.abc import Iterable
from typing import Any

import numpy as np
from IPython.display import display
from PIL import Image, ImageDraw

from helpers.display.controls import Control
from helpers.display.pacer import CSS
from helpers.display.pictures import stack
from helpers.display.sheet import Frame, bundle, compress
from helpers.display.style import BLUE, GRAY, INK, SMALL_SIZE, WIDTH, font, title_strip

WIDGET = "application/vnd.jupyter.widget-view+json"
SPARE = "explorer-asleep"
WAKE = "A still picture. To wake the controls, run all cells; if they sleep on, reload the page."
PRIVATE = "This explorer was showing your own picture, which is not stored in the notebook."


def display_with_still(
    model_id: str, text: str, controls: Iterable[Control], frame: Frame | None
) -> None:
    """Output a widget, with a picture of its controls and of `frame` to fall back on."""
    controls = list(controls)
    tiles = [_tile(c.input) for c in controls if np.isscalar(c.input.value) and not c.private]
    parts = [np.hstack(tiles[first : first + 3]) for first in range(0, len(tiles), 3)]
    lines = [WAKE]
    if any(control.private for control in controls):
        frame, lines = None, [PRIVATE, WAKE]
    elif frame:
        parts.append(frame.rgb)
        lines = [frame.caption, WAKE]
    rgb = stack([*parts, *(title_strip(line, WIDTH) for line in lines)])
    alt = f"{frame.alt if frame else lines[0]} {WAKE}"
    kind, file = compress(rgb, largest=110_000)  # It travels only once.
    data, metadata = bundle(kind, file, WIDTH, alt)
    view = {"version_major": 2, "version_minor": 0, "model_id": model_id}
    display(data | {WIDGET: view, "text/plain": text}, metadata=metadata, raw=True)
    source = f"data:image/{kind};base64,{data[f'image/{kind}']}"
    spare = f'<img width="900" alt="{html.escape(alt)}" src="{source}">'
    spare += f"<p>{WAKE}</p>"  # For a narrow window, where the picture's own line is too small.
    page = f'<style>{CSS}</style><div class="{SPARE}" style="display: none">{spare}</div>'
    display({"text/html": page}, raw=True)


def keep_only_stills(notebook: Any) -> None:
    """Remove the widgets and spares from a notebook that has run, for storing or publishing."""
    for cell in notebook.cells:
        for output in list(cell.get("outputs", [])):
            output.get("data", {}).pop(WIDGET, None)
            if SPARE in output.get("data", {}).get("text/html", ""):
                cell.outputs.remove(output)


def _tile(widget: Any) -> np.ndarray:
    """A still picture of a slider, a checkbox or a menu."""
    tile = Image.new("RGB", (WIDTH // 3, 32), "white")
    pen, face = ImageDraw.Draw(tile), font(SMALL_SIZE)
    value = f"{widget.value:.3g}" if isinstance(widget.value, float) else str(widget.value)
    pen.text((10, 16), widget.description, INK, face, anchor="lm")
    left, right = 22 + face.getlength(widget.description), tile.width - 70
    if isinstance(widget.value, bool):
        pen.text((left, 16), "☑" if widget.value else "☐", INK, font(22), anchor="lm")
        return np.asarray(tile)
    if "Slider" not in type(widget).__name__:
        pen.rectangle((left, 3, tile.width - 10, 29), outline=GRAY)
        pen.text((left + 8, 16), value, INK, face, anchor="lm")
        return np.asarray(tile)
    if hasattr(widget, "options"):
        share = widget.index / (len(widget.options) - 1)
    else:
        place = np.log10(widget.value) if hasattr(widget, "base") else widget.value
        share = (place - widget.min) / (widget.max - widget.min)
    pen.line((left, 16, right, 16), GRAY, 3)
    pen.circle((left + share * (right - left), 16), 7, BLUE)
    pen.text((right + 12, 16), value, INK, face, anchor="lm")
    return np.asarray(tile)
