"""The frame around the explorers in real JupyterLab, with one test for each kind of fault."""

import re

import nbformat
import numpy as np
import pytest
from nbconvert import HTMLExporter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image
from playwright.sync_api import expect

from scripts.lab import LIKE_COLAB, sitting

expect.set_options(timeout=30_000)

CELLS = [
    """
import time, numpy as np
from helpers.display import *
f, calls = np.arange(3), type("Count", (), {"n": 0})
show(*3 * [Plot(x="x").line(f, f)], alt="Three lines")
""",
    """
@explore(
    T=slider(0, 100, 50),
    odd=slider(0, 10, 4, step=4),
    tiny=slider(0, 1e-6, 2e-8, step=1e-8),
    n=slider([1, 10, 1000], value=10),
    kind=["alpha", "beta", "mu"],
    on=False,
    image=photo(["coins", "coffee"]),
    t=slider(0, 0.2, lambda image: round(image.mean(), 4)),
)
def knobs(T, odd, tiny, n, kind, on, image, t, rng):
    time.sleep(0.04)
    words = f"Now {T=} {odd=} {tiny=} {n=} {kind} {on=} {t=:.4f} sum={f.sum()}."
    return [Picture(image, "Photo"), Picture(image > T / 100), Picture(1 - image), words]
""",
    """
@explore(fail=False, height=100)
def film(fail, frame):
    calls.n += 1
    time.sleep(0.04)
    return [Picture(np.eye(5)[None, frame % 5]), f"Frame {frame // (not fail)}."]
""",
    "print('calls', calls.n)",
]


@pytest.fixture(scope="module")
def new_copy(tmp_path_factory):
    def write():
        path = tmp_path_factory.mktemp("home") / "notebooks/frame.ipynb"
        path.parent.mkdir()
        formula = new_markdown_cell("$$" + "+".join(f"x_{{{i}}}" for i in range(20)) + "$$")
        notebook = new_notebook(cells=[formula, *(new_code_cell(c.strip()) for c in CELLS)])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, path)
        return path

    return write


def says(lab):
    return lab.cell("def knobs").locator(".widget-html-content", has_text="Now")


def press(lab, name):
    lab.cell("def film").get_by_role("button", name=name, exact=True).click()


def frame(lab):
    return int(re.search(r"Frame (\d+)", lab.cell("def film").locator(".explorer").inner_text())[1])


def play(lab):
    press(lab, "Play")
    expect(lab.cell("def film").locator(".explorer")).to_contain_text(re.compile(r"Frame \d\d"))


def drag(lab, label, pixels, steps):
    handle = lab.slider(label, lab.cell("def knobs"))
    handle.hover()
    box = handle.bounding_box()
    lab.page.mouse.down()
    lab.page.mouse.move(box["x"] + pixels, box["y"] + 5, steps=steps)
    lab.page.mouse.up()


def calls(lab):
    lab.page.wait_for_timeout(700)
    lab.rerun("print('calls'")
    return lab.cell("print('calls'").locator(".jp-OutputArea-output").inner_text()


def assert_asleep(lab):
    for name in ("def knobs", "def film"):
        picture = lab.cell(name).locator(".jp-OutputArea img:visible")
        expect(picture).to_have_count(1)
        assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)") == 1080
    lab.page.wait_for_timeout(3000)  # JupyterLab looks for a widget for two seconds.
    assert "widget" not in lab.page.locator(".jp-Notebook").inner_text()
    expect(lab.page.locator(".jp-OutputArea img:visible")).to_have_count(3)


@pytest.mark.parametrize("plain", [False, True], ids=["course's settings", "plain JupyterLab"])
def test_save_restart_and_reopen(new_copy, plain):
    path = new_copy()
    with sitting(path, plain) as lab:
        lab.run_all()
        expect(says(lab)).to_be_visible()
        expect(lab.cell("def knobs").locator(".jp-OutputArea img:visible")).to_have_count(1)
        lab.command("docmanager:save")
        lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        lab.page.wait_for_function(
            """getComputedStyle(document.querySelector('.explorer'), '::before')
                .content.includes('Run All')"""
        )
    saved = nbformat.read(path, 4)
    assert "widgets" not in saved.metadata
    page, _ = HTMLExporter(template_name="basic").from_notebook_node(saved)  # Much as GitHub does.
    assert "widget-view+json" not in page and 'alt="Photo.' in page

    with sitting(path, plain) as lab:
        assert_asleep(lab)
        expect(lab.page.get_by_alt_text("run all cells")).to_have_count(2)
        lab.run_all()
        lab.slider("T").press("ArrowRight")
        expect(says(lab)).to_contain_text("T=51")
        expect(lab.page.get_by_text("If this line stays").first).to_be_hidden()


def test_a_notebook_from_another_computer_shows_pictures_but_no_upload(new_copy, tmp_path):
    path, upload = new_copy(), tmp_path / "private.png"
    Image.effect_noise((300, 200), 60).save(upload)
    with sitting(path) as lab:
        lab.run_all()
        with lab.page.expect_file_chooser() as dialog:
            lab.page.get_by_role("button", name="Upload a photo").click()
        dialog.value.set_files(upload)
        expect(lab.cell("def knobs").locator("select").last).to_have_value(re.compile("private"))
        lab.rerun("def knobs")
        lab.command("docmanager:save")
    (still, _spare) = nbformat.read(path, 4).cells[2].outputs
    assert "not stored" in still.metadata["image/png"]["alt"] and "private" not in path.read_text()
    assert len(still.data["image/png"]) < 40_000  # The noise alone would take twice as much.
    elsewhere = new_copy()
    elsewhere.write_bytes(path.read_bytes())
    with sitting(elsewhere) as lab:  # Not trusted there, so without styles and widgets.
        assert_asleep(lab)


def test_a_page_without_anywidget_has_sliders_and_says_what_to_do(new_copy):
    path = new_copy()
    settings = path.parents[1] / "config/labconfig/page_config.json"
    settings.parent.mkdir(parents=True)
    settings.write_text('{"disabledExtensions": {"anywidget": true}}')
    with sitting(path) as lab:
        lab.run_all()
        lab.slider("T").press("ArrowRight")
        expect(says(lab)).to_contain_text("T=51")
        expect(lab.page.get_by_text("If this line stays").first).to_be_visible()
        assert "error" not in lab.page.locator(".jp-Notebook").inner_text().lower()


class TestOneSitting:
    @pytest.fixture(scope="class")
    @classmethod
    def opened(cls, new_copy):
        with sitting(new_copy()) as lab:
            yield lab

    @pytest.fixture
    def lab(self, opened):
        opened.page.evaluate(
            """jupyterapp.shell.currentWidget.sessionContext.session.kernel
                .requestExecute({code: 'import helpers.display as d; d.EXPLORERS.clear()'})
                .done.then(() => true)"""
        )
        opened.run_all()
        expect(says(opened)).to_contain_text("T=50")
        return opened

    def test_keys_stay_in_the_controls_and_all_have_names(self, lab):
        cell, keyboard = lab.cell("def knobs"), lab.page.keyboard
        cell.get_by_role("combobox", name="kind").focus()
        for key in ["m", "ArrowUp", "Tab", "Space", "x", "a"]:  # To JupyterLab: Markdown, cut, add.
            keyboard.press(key)
        expect(says(lab)).to_contain_text("beta on=True")
        cell.get_by_role("slider", name="T", exact=True).press("ArrowUp")
        expect(says(lab)).to_contain_text("T=51")
        expect(cell.get_by_alt_text("Photo. A picture. A picture.", exact=True)).to_be_visible()
        for name, key, result in [("Step", "Enter", "Frame 1."), ("Restart", "Space", "Frame 0.")]:
            lab.cell("def film").get_by_role("button", name=name).press(key)
            expect(lab.cell("def film").get_by_text(result, exact=True)).to_be_visible()
        expect(lab.page.locator(".jp-CodeCell")).to_have_count(len(CELLS))

    def test_sliders_take_typing_and_reach_their_top_a_tiny_step_and_a_fit(self, lab):
        cell = lab.cell("def knobs")
        readout = cell.get_by_label("n: type a value")
        readout.fill("900")
        readout.press("Enter")
        drag(lab, "odd", 250, 5)
        lab.slider("tiny", cell).press("ArrowRight")
        expect(says(lab)).to_contain_text("odd=10 tiny=3e-08 n=1000")
        expect(readout).to_have_text("1,000")
        before = re.search(r"t=(0\.\d+)", says(lab).inner_text())
        cell.locator("select").last.select_option("coffee")
        expect(says(lab)).not_to_contain_text(before[0])
        fitted = float(re.search(r"t=(0\.\d+)", says(lab).inner_text())[1])
        assert fitted > 0.2
        expect(cell.get_by_label("t: type a value", exact=True)).to_have_text(f"{fitted:.3f}")

    def test_an_edited_cell_keeps_its_values_and_ignores_later_variables(self, lab):
        lab.slider("T").press("ArrowRight")
        lab.cell("def knobs").locator("select").first.select_option("mu")
        expect(says(lab)).to_contain_text("mu")
        lab.rerun("time.sleep(0.04)\n    words", "time.sleep(0.040)\n    words")
        lab.rerun("print('calls'", "f = 'mine'; print('calls'")
        lab.slider("T").press("ArrowRight")
        expect(says(lab)).to_contain_text(re.compile("T=52 .* mu .* sum=3"))

    def test_a_slow_picture_shows_the_kernel_as_busy_and_then_as_idle(self, lab):
        status = lab.page.locator(".jp-Notebook-ExecutionIndicator")
        lab.rerun("time.sleep(0.04)\n    return", "time.sleep(2 * frame)\n    return")
        lab.wait_until_idle()
        expect(status).to_have_attribute("data-status", "idle")
        press(lab, "Step")
        expect(status).to_have_attribute("data-status", "busy")
        expect(lab.cell("def film").get_by_text("Frame 1.", exact=True)).to_be_visible()
        expect(status).to_have_attribute("data-status", "idle")
        lab.rerun("time.sleep(2 * frame)", "time.sleep(0.04)")

    def test_restart_is_heard_while_playing(self, lab):
        play(lab)
        expect(lab.cell("def film").locator(".explorer")).to_contain_text(re.compile("Frame [3-9]"))
        lab.page.wait_for_timeout(1500)
        before = frame(lab)
        press(lab, "Restart")
        press(lab, "Pause")
        expect(lab.cell("def film").get_by_role("button", name="Play")).to_be_visible()
        assert frame(lab) < before

    @pytest.mark.parametrize("end", ["clear", "rerun", "error in a frame", "error in the cell"])
    def test_an_animation_stops(self, lab, end):
        play(lab)
        if end == "clear":
            lab.select("def film")
            lab.command("notebook:clear-cell-output")
        elif end == "error in a frame":
            lab.cell("def film").get_by_role("checkbox").check()
        else:
            lab.rerun("@explore(fail", None if end == "rerun" else "1 / 0\n@explore(fail")
        assert calls(lab) == calls(lab)
        if end == "error in the cell":
            lab.rerun("1 / 0\n@", "@")

    def test_a_narrow_dark_window_is_legible(self, lab):
        lab.page.set_viewport_size({"width": 900, "height": 900})
        lab.command("apputils:change-theme", theme="JupyterLab Dark")
        picture = lab.cell("def knobs").locator(".widget-image")
        expect(picture).not_to_have_js_property("naturalWidth", 1080)
        for image in lab.page.locator(".jp-OutputArea img:visible").all():
            assert image.evaluate("image => 15 * image.width / image.naturalWidth") >= 10  # px
        box = lab.cell("def knobs").locator(".explorer-picture")
        assert box.evaluate("box => box.scrollWidth <= box.clientWidth")
        expect(lab.page.locator("mjx-container[display]")).to_have_css("overflow-x", "auto")
        expect(says(lab)).to_have_css("color", re.compile("255, 255, 255"))


def test_a_slow_network_and_a_front_end_that_sends_every_value(new_copy):
    """Judged so as to hold on a busy machine. benchmarks.sliders has the times."""
    with sitting(new_copy(), script=LIKE_COLAB) as lab:
        lab.run_all()
        expect(says(lab)).to_be_visible()
        lab.page.wait_for_timeout(1000)
        lab.page.evaluate("sent = 0")
        drag(lab, "T", 120, 60)
        says(lab).evaluate(
            """caption => {
                window.late = 0;
                new MutationObserver(() => late++).observe(caption, {childList: true});
            }"""
        )
        expect(says(lab)).to_contain_text("T=100")
        assert lab.page.evaluate("sent") >= 30, "the front end merged the values after all"
        assert lab.page.evaluate("late") <= 6

        film = lab.cell("def film").locator(".explorer")
        film.evaluate(
            """film => {
                window.seen = [];
                const note = () => {
                    const frame = Number(film.textContent.match(/Frame (\\d+)/)[1]);
                    if (frame !== seen.at(-1)?.[0]) seen.push([frame, performance.now()]);
                };
                new MutationObserver(note).observe(film, {childList: true, subtree: true});
            }"""
        )
        play(lab)
        lab.page.wait_for_function("seen.length > 40")
        frames, times = np.transpose(lab.page.evaluate("seen"))
        assert np.all(np.diff(frames) == 1), "frames were skipped"
        print(f"{1000 / np.mean(np.diff(times)):.1f} frames a second")
        assert np.min(times[5:] - times[:-5]) < 5 * 150, "each frame waited for a round trip"
