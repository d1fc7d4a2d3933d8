"""Key press to painted picture, for every slider, in real JupyterLab under Chromium.

    python -m benchmarks.sliders          # every notebook
    python -m benchmarks.sliders 08 09    # some
    PRESSES=31 python -m benchmarks.sliders 09  # steadier figures
    python -m benchmarks.sliders --colab  # with 150 ms of latency, and no merging of slider values

The peer is the usual way: `interact`, a new pyplot figure, and 100 NumPy checkerboard sweeps on
480×320 pixels. Each slider is timed where it opens and at both ends of its range. An explorer with
a play button is also timed while it plays. With --colab, the first slider of each explorer is
dragged for a second, and the time runs from the end of the drag to the last picture.
"""

import os
import random
import re
import statistics
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import nbformat
import numpy as np
from playwright.sync_api import Locator

from benchmarks.timing import print_table
from scripts.lab import LIKE_COLAB, Lab, open_in_lab
from scripts.lessons import chosen

# A picture waits up to 17 ms for the screen's next frame, so a median needs this many presses.
PRESSES = int(os.environ.get("PRESSES", 7))
USUAL_WAY = """
import matplotlib.pyplot as plt, numpy as np
from ipywidgets import interact
from helpers import example_image
b = 2 * example_image("coffee", max_side=480) - 1
black = np.indices(b.shape).sum(0) % 2 == 0

@interact(T=(0.2, 5.0, 0.1))
def view(T=1.5):
    rng, s = np.random.default_rng(0), np.pad(np.where(b > 0, 1, -1).astype(np.int8), 1)
    for color in 100 * [black, ~black]:
        local = s[:-2, 1:-1] + s[2:, 1:-1] + s[1:-1, :-2] + s[1:-1, 2:] + b
        up = rng.random(b.shape, np.float32) < 1 / (1 + np.exp(-2 * local / T))
        np.copyto(s[1:-1, 1:-1], 2 * up.view(np.int8) - 1, where=color)
    figure, axes = plt.subplots(1, 2, figsize=(9, 3.5))
    axes[0].imshow(b, cmap="gray"), axes[1].imshow(s, cmap="gray")
    plt.show()
"""
# Resolves to the milliseconds until `changes` new pictures have been painted, or null after 3 s.
WATCH = """(handle, changes) => {
    const image = () => handle.closest('.jp-Cell').querySelector('.jp-OutputArea img[src]');
    window.lag = new Promise(done => handle.addEventListener('keydown', () => {
        const began = performance.now();
        let last = image().src;
        (function poll() {
            if (image()?.complete && image().src !== last) { last = image().src; changes--; }
            if (!changes) requestAnimationFrame(() => done(performance.now() - began));
            else if (performance.now() - began > 3000) done(null);
            else setTimeout(poll, 1);
        })();
    }, {once: true, capture: true}));
}"""
COUNT_FRAMES = """image => new Promise(done => {
    let frames = 0;
    image.addEventListener('load', () => frames++);
    setTimeout(() => done(frames / 2), 2000);
})"""
# Resolves to the milliseconds from the end of a drag to its last picture, and the largest file.
WATCH_DRAG = """image => {
    let last = 0, bytes = 0;
    image.addEventListener('load', () => {
        last = performance.now();
        bytes = Math.max(bytes, image.src.length);
    });
    window.lag = new Promise(done => addEventListener('pointerup', () => {
        const end = performance.now();
        (function poll() {
            if (performance.now() - Math.max(last, end) < 1000) setTimeout(poll, 50);
            else done([Math.max(last - end, 0), bytes]);
        })();
    }, {once: true, capture: true}));
}"""
SLIDER = "handle => handle.closest('.noUi-target').noUiSlider"


def press(lab: Lab, handle: Locator, key: str, changes: int = 1) -> float | None:
    """Milliseconds from one key press to the picture, or None if it stayed the same."""
    handle.evaluate(WATCH, changes)
    handle.press(key)
    milliseconds = lab.page.evaluate("window.lag")
    lab.page.wait_for_timeout(random.uniform(60, 77))  # Out of step with the screen's frames.
    return milliseconds


def lag(lab: Lab, handle: Locator, repeats: int = PRESSES, changes: int = 1) -> float:
    """Step away from the slider's value and back. The median time of the ways back."""
    at_top = handle.get_attribute("aria-valuenow") == handle.get_attribute("aria-valuemax")
    away, back = ("ArrowLeft", "ArrowRight") if at_top else ("ArrowRight", "ArrowLeft")
    lags = []
    for _ in range(repeats):
        press(lab, handle, away, changes)
        lags.append(press(lab, handle, back, changes))
    return statistics.median([ms for ms in lags if ms is not None] or [float("nan")])


def time_slider(lab: Lab, handle: Locator) -> tuple[float, float]:
    """Milliseconds at the opening value, and at the slower end."""
    opening = handle.evaluate(f"{SLIDER}.get(true)")
    here, ends = lag(lab, handle), []
    for end in ("min", "max"):
        handle.evaluate(f"{SLIDER}.set({handle.get_attribute(f'aria-value{end}')})")
        lab.page.wait_for_timeout(300)
        ends.append(lag(lab, handle))
    handle.evaluate(f"{SLIDER}.set({opening})")
    lab.page.wait_for_timeout(300)
    return here, float(np.nanmax(ends))


def usual_way() -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "usual.ipynb")
        notebook = nbformat.read(chosen(["09"])[0], 4)
        notebook.cells = [nbformat.v4.new_code_cell(USUAL_WAY)]
        nbformat.write(notebook, path)
        with open_in_lab(path) as lab:
            lab.run_all()
            lab.page.locator(".jp-OutputArea img").wait_for()
            return lag(lab, lab.slider("T"), 15)


def explorers(lab: Lab) -> Iterator[tuple[str, Locator]]:
    """Run the notebook, and give the name and the cell of each explorer."""
    lab.run_all()
    lab.page.locator(".widget-image").first.wait_for()
    lab.page.wait_for_timeout(1500)
    code = lab.page.evaluate(
        "[...jupyterapp.shell.currentWidget.model.cells].map(c => c.sharedModel.source).join()"
    )
    names = re.findall(r"@explore\(.*?def (\w+)", code, re.DOTALL)
    return zip(names, lab.page.locator(".jp-CodeCell:has(.widget-image)").all(), strict=True)


@contextmanager
def playing(cell: Locator) -> Iterator[float | None]:
    """Play the cell's animation, if it has one, and give its frames a second."""
    play = cell.get_by_role("button", name=re.compile("^(Play|Pause)$"))
    if not play.count():
        yield None
        return
    play.click()
    cell.page.wait_for_timeout(500)
    yield float(cell.locator(".widget-image").evaluate(COUNT_FRAMES))
    play.click()


def rows(path: Path, usual: float, animations: list[tuple[object, ...]]) -> Iterator[tuple]:
    with open_in_lab(path) as lab:
        for name, cell in explorers(lab):
            for slider in cell.locator(".widget-slider").all():
                label = slider.locator(".widget-label").inner_text()
                here, end = time_slider(lab, slider.locator(".noUi-handle"))
                yield path.name[:2], name, label, round(here), round(end), usual / max(here, end)
            with playing(cell) as fps:
                if fps is not None and cell.locator(".noUi-handle").count():
                    # One picture may be on its way, so the second is sure to have the change.
                    ms = lag(lab, cell.locator(".noUi-handle").first, changes=2)
                    animations.append((path.name[:2], name, fps, ms))


def drag(lab: Lab, cell: Locator) -> tuple[int, int]:
    """Milliseconds from the end of a drag to its last picture, and its largest picture in KB."""
    track = cell.locator(".noUi-target").first
    cell.locator(".noUi-handle").first.hover()
    box = track.bounding_box()
    assert box, "The slider is not visible."
    cell.locator(".widget-image").evaluate(WATCH_DRAG)
    lab.page.mouse.down()
    for share in (0.1, 0.9, 0.1, 0.9):
        lab.page.mouse.move(box["x"] + share * box["width"], box["y"], steps=15)
    lab.page.mouse.up()
    milliseconds, size = lab.page.evaluate("window.lag")
    return round(milliseconds), round(size / 1000)


def colab_rows(path: Path) -> Iterator[tuple]:
    with open_in_lab(path, script=LIKE_COLAB) as lab:
        for name, cell in explorers(lab):
            dragged = drag(lab, cell) if cell.locator(".noUi-handle").count() else ("", "")
            with playing(cell) as fps:
                yield path.name[:2], name, *dragged, fps or ""


def main(arguments: list[str]) -> None:
    paths = chosen([word for word in arguments if word != "--colab"])
    if "--colab" in arguments:
        heads = ["Notebook", "Explorer", "After a drag, ms", "Largest frame, KB", "Frames a second"]
        print_table(heads, (row for path in paths for row in colab_rows(path)))
        return
    usual = usual_way()
    print(f"The usual way takes {usual:.0f} ms.\n")
    animations: list[tuple[object, ...]] = []
    print_table(
        ["Notebook", "Explorer", "Slider", "Opening, ms", "Slower end, ms", "Ratio, worse of both"],
        (row for path in paths for row in rows(path, usual, animations)),
    )
    print_table(["Notebook", "Explorer", "Frames a second", "Slider while playing, ms"], animations)


if __name__ == "__main__":
    main(sys.argv[1:])
