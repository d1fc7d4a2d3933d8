import gc
import io
import sys
import types

import ipywidgets
import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

import helpers.exercises  # noqa: F401  (As in every lesson. It tells explorers its names.)
from helpers import load_image
from helpers.display import EXPLORERS, Picture, Plot, Save, explore, photo, slider

RAMP = np.linspace(0, 1, 48).reshape(6, 8)


def png(width, height, level=200):
    file = io.BytesIO()
    Image.new("L", (width, height), level).save(file, "PNG")
    return file.getvalue()


def photo_explorer():
    @explore(level=slider(0, 1, 0.5), image=photo({"ramp": RAMP}, max_side=40))
    def cut(level, image, rng):
        noise = Plot(ylim=(0, 1)).line(range(9), level * rng.random(9))
        return [Picture(image), noise, f"<b>{image.shape}", Save("mask", image > level)]

    return EXPLORERS["cut"]


@pytest.fixture(autouse=True)
def fresh(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    EXPLORERS.clear()


def test_a_slider_keeps_the_seed_and_a_button_changes_it():
    explorer = photo_explorer()
    opening = explorer.image.value
    explorer.controls["level"].input.value = 0.9
    assert explorer.image.value != opening
    explorer.controls["level"].input.value = 0.5
    assert explorer.image.value == opening
    explorer.buttons["New randomness"].click()
    assert explorer.image.value != opening


@pytest.mark.parametrize("colab", [False, True])
def test_moves_and_reruns_leak_nothing(colab, monkeypatch):
    if colab:
        for name in ("google.colab", "google.colab.files"):
            monkeypatch.setitem(sys.modules, name, types.ModuleType(name))

    def census():
        gc.collect()
        kinds = (ipywidgets.Widget, plt.Figure, plt.Line2D)
        return [sum(issubclass(type(x), kind) for x in gc.get_objects()) for kind in kinds]

    def use():
        explorer = photo_explorer()
        for level in np.linspace(0, 1, 30):
            explorer.controls["level"].input.value = level

    use()
    before = census()
    for _ in range(4):
        use()
    assert all(np.less_equal(census(), before))
    assert not plt.get_fignums()


def test_an_upload_is_shrunk_says_so_and_survives_a_rerun():
    photo_explorer().controls["image"].receive("mine.png", png(200, 100))
    explorer = photo_explorer()
    assert "(20, 40)" in explorer.caption.text
    assert "smaller copy, 40×20" in explorer.controls["image"].note.text


def test_a_second_upload_of_the_same_name_replaces_the_first():
    explorer = photo_explorer()
    for width in (10, 20):
        explorer.controls["image"].receive("mine.png", png(width, 5))
        assert f"(5, {width})" in explorer.caption.text


def test_a_failed_upload_keeps_the_picture_and_names_stay_text():
    explorer = photo_explorer()
    control, opening = explorer.controls["image"], explorer.image.value
    control.receive("<img src=x>.png", b"not a picture")
    assert explorer.image.value == opening
    assert "Could not use <img src=x>.png" in control.note.text
    assert "<img" not in control.note.value and "<b>" not in explorer.caption.value


def test_saving_never_overwrites(tmp_path):
    (tmp_path / "mask.png").write_text("precious")
    explorer = photo_explorer()
    explorer.buttons["Save mask"].click()
    assert (tmp_path / "mask.png").read_text() == "precious"
    assert np.array_equal(load_image("mask-2.png") > 0, RAMP > 0.5)
    assert "mask-2.png" in explorer.status.text


def test_on_colab_files_go_through_its_own_dialogs(monkeypatch):
    downloads = []
    chosen = {"c.png": png(9, 7)}
    files = types.SimpleNamespace(upload=lambda target_dir: chosen, download=downloads.append)
    monkeypatch.setitem(sys.modules, "google.colab", types.ModuleType("google.colab"))
    monkeypatch.setitem(sys.modules, "google.colab.files", files)
    explorer = photo_explorer()
    explorer.controls["image"].widget.children[1].children[0].click()
    explorer.buttons["Save mask"].click()
    assert load_image(downloads[0]).shape == (7, 9)


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (ZeroDivisionError("oops"), "ZeroDivisionError in fragile: oops"),
        (NotImplementedError(), "Do that exercise first"),
        (KeyboardInterrupt(), "Interrupted"),
    ],
)
def test_an_error_shows_and_the_explorer_recovers(error, message):
    @explore(fail=False)
    def fragile(fail):
        if fail:
            raise error
        return Picture(RAMP)

    explorer = EXPLORERS["fragile"]
    explorer.controls["fail"].input.value = True
    assert explorer.error is error and message in explorer.status.text
    explorer.controls["fail"].input.value = False
    assert explorer.error is None and not explorer.status.text


def test_animations_keep_their_own_memory_and_redraw_when_paused():
    def counter(name):
        def count(step, frame, memory):
            memory["total"] = memory.get("total", 0) + step
            return [Picture(RAMP), f"{frame} {memory['total']}"]

        count.__name__ = name
        explore(step=slider(1, 5))(count)
        return EXPLORERS[name]

    first, second = counter("first"), counter("second")
    first.step()
    first.controls["step"].input.value = 5
    assert (first.caption.text, second.caption.text) == ("1 7", "0 1")
    first.restart()
    assert first.caption.text == "0 5"


def lesson(code):
    """Run code as a notebook's cell would, and give the notebook's variables."""
    variables = {"explore": explore, "slider": slider, "Picture": Picture, "np": np}
    exec(code, variables)
    return variables


def test_later_variables_change_nothing_but_the_students_own_functions_do():
    notebook = lesson("""
from functools import cache, partial
f, h, table = np.ones(2), 3, {"k": [5]}
def total(): return sum(f) + h
def times(k): return k * h
def fact(n): return n * fact(n - 1) if n else h
cached, thrice = cache(times), partial(times, 3)
def metropolis_step(): return "stub"
def my_target(): return "first"

@explore(x=slider(0, 5), g={"one": total}, late=False)
def view(x, g, late):
    fixed = total(), g(), [h for _ in "a"], table["k"], cached(x) // (x or 1), thrice(), fact(2)
    return [Picture([[0]]), f"{fixed[1:]} {g is total}", metropolis_step(), my_target(),
            written_later() if late else ""]
""")
    explorer = EXPLORERS["view"]
    explorer.controls["x"].input.value = 1
    before = explorer.caption.text
    exec("f *= 7; h = sum = total = times = Picture = None; table['k'].append(1)", notebook)
    explorer.controls["x"].input.value = 2
    assert explorer.error is None and explorer.caption.text == before
    for name in ("metropolis_step", "my_target", "written_later"):
        exec(f"mine = 'new'\ndef {name}(): return mine", notebook)
    explorer.controls["late"].input.value = True
    assert explorer.caption.text.endswith("True new new new")


def test_a_rerun_keeps_what_was_moved_and_takes_the_cells_other_values():
    def run(high, b, kinds):
        @explore(a=slider(0, high), b=slider(0, 9, b), kind=kinds, on=False)
        def view(a, b, kind, on, rng):
            return [Picture(RAMP), f"{a} {b} {kind} {on}", f"{rng.integers(10**6)}"]

        return EXPLORERS["view"]

    explorer = run(9, 1, ["x", "y"])
    for name, value in {"a": 8, "kind": "y", "on": True}.items():
        explorer.controls[name].input.value = value
    explorer.reseed()
    random = explorer.caption.text.split()[-1]
    assert run(9, 2, ["x", "y"]).caption.text == f"8 2 y True {random}"
    assert run(5, 2, ["z"]).caption.text == f"5 2 z True {random}"


def test_the_page_hears_of_a_sliders_new_range_before_its_new_value(monkeypatch):
    control, sent = slider(0.1, 5, lambda k: k), []
    monkeypatch.setattr(control.input, "_send", lambda message, buffers: sent.append(message))
    control.reach(61.7)
    assert list(sent[0]["state"]) == ["min", "max", "value"]
    assert sent[0]["state"]["value"] == sent[0]["state"]["max"] == 61.7


@pytest.mark.parametrize("log", [False, True])
def test_a_slider_follows_a_fit_beyond_its_ends_until_it_is_moved(log):
    def run():
        @explore(k=[1, 50, 0.001], t=slider(0.1, 5, lambda k: 1.234 * k, log=log))
        def view(k, t):
            return [Picture(RAMP), f"{t:.6g}"]

        return EXPLORERS["view"]

    explorer = run()
    assert explorer.render(k="50").caption == "61.7" and explorer.caption.text == "1.234"
    for k, t in [("50", "61.7"), ("0.001", "0.001234"), ("1", "1.234")]:
        explorer.controls["k"].input.value = k
        assert explorer.caption.text == t
    explorer.controls["t"].input.value = 3
    assert run().caption.text == "3"


def test_save_runs_again_at_full_size_with_the_same_seed():
    sizes = []

    @explore(image=photo({"ramp": RAMP}, max_side=40))
    def view(image, rng):
        sizes.append((image.shape, rng.random()))
        return [Picture(image), Save("mask", image > 0.5)]

    explorer = EXPLORERS["view"]
    explorer.controls["image"].receive("mine.png", png(200, 100))
    shown = explorer.frame
    explorer.buttons["Save mask"].click()
    assert sizes[-2:] == [((20, 40), sizes[0][1]), ((100, 200), sizes[0][1])]
    assert load_image("mask.png").shape == (100, 200) and explorer.frame is shown


def test_render_gives_what_the_controls_would_and_leaves_them_alone():
    @explore(step=slider([1, 10]))
    def walk(step, frame, memory, rng):
        memory["x"] = memory.get("x", 0) + step * rng.random()
        return [Picture(RAMP * memory["x"]), f"{frame} {memory['x']}"]

    explorer = EXPLORERS["walk"]
    opening, rendered = explorer.frame, explorer.render(frame=2, step=10)
    assert explorer.frame is opening and explorer.experiment.frame == 0
    explorer.controls["step"].input.value = "10"
    for action in (explorer.restart, explorer.step, explorer.step):
        action()
    assert rendered.url.encode() == explorer.image.value
    assert rendered.caption == explorer.caption.text


def test_the_still_holds_nothing_of_an_upload(monkeypatch):
    def outputs(level):
        explorer, shown = photo_explorer(), []
        explorer.controls["image"].receive(f"{level}.png", png(level, 100, level))
        monkeypatch.setattr("helpers.display.still.display", lambda data, **_: shown.append(data))
        explorer._ipython_display_()
        return shown[0]["image/png"], shown[1]

    assert outputs(50) == outputs(200)
