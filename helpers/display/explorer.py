"""`explore`: the one frame around every explorer of the course.

    @explore(T=slider(0.5, 5, 2.0))
    def lattice(T, rng):
        return Picture(sample_ising(model, T, 100, rng=rng), "One sample")

The function computes what to show. The frame owns the controls, the drawing and the errors.
"""

import copy
import gc
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import ipywidgets as widgets
import traitlets
from IPython.display import display

from helpers.display.controls import Choice, Control, Note, button, choice, close, parts
from helpers.display.experiment import Experiment
from helpers.display.pacer import Pacer
from helpers.display.sheet import Frame, Sheet
from helpers.display.sliders import Slider
from helpers.display.still import display_with_still
from helpers.display.style import WIDTH, ZOOM
from helpers.display.transfer import Save, dialog_area

Function = Callable[..., Any]

# The live explorers, by their function's name. Running a cell again replaces its explorer.
EXPLORERS: dict[str, "Explorer"] = {}


def explore(
    *,
    columns: int | None = None,
    height: int | None = None,
    frames: int = 1_000_000,
    fps: float = 25,
    **controls: Any,
) -> Callable[[Function], Function]:
    """Show a function's panels, and redraw them whenever a control moves.

    Each keyword is an argument of the function, and gives its control: `slider(...)`,
    `photo(...)`, or anything that `choice` takes. The function returns a panel or a list, which
    may also hold strings, shown as a caption, and `Save` buttons. It may ask for three more
    arguments:

    - `rng`, a generator that starts from the same seed on every call, so that the picture changes
      only through the controls. A button draws a new seed.
    - `frame`, a counter from 0 to `frames`, with buttons to play (at `fps`), pause and step.
    - `memory`, a dict that lasts from call to call until a restart. Then `rng` runs on as well.

    `columns` and `height` are as in `show`. The function sees the notebook's variables as they
    are now, except for exercises, names that start with `my_`, and names defined later. Running
    the cell again keeps the controls that were moved, and the seed.
    """

    def start(function: Function) -> Function:
        made = {k: c if isinstance(c, Control) else choice(c) for k, c in controls.items()}
        old = EXPLORERS.get(function.__name__)
        for name, control in made.items():
            control.explorer = function.__name__
            if old and old.controls.get(name, control) is not control:
                control.inherit(old.controls[name])
        seed = old.experiment.seed if old else 0
        explorer = Explorer(function, made, Sheet(columns, height), frames, fps, seed)
        EXPLORERS[function.__name__] = explorer
        display(explorer)
        if old:
            close(old, keep=parts(explorer))  # The cell may have used a control again.
            del old
            gc.collect()  # Widgets refer to each other, so old pictures would pile up for a while.
        return function

    return start


class Explorer(widgets.VBox):
    """Controls above, then the picture and its caption. `error` is the last call's, or None."""

    def __init__(
        self,
        function: Function,
        controls: dict[str, Control],
        sheet: Sheet,
        frames: int,
        fps: float,
        seed: int,
    ) -> None:
        self.function, self.controls, self.sheet, self.frames = function, controls, sheet, frames
        self.experiment = Experiment(function, controls)
        self.error: BaseException | None = None
        self.frame: Frame | None = None  # The picture on show.
        self.image = widgets.Image(
            format="url", layout={"display": "none", "object_fit": "contain"}
        )
        self.caption, self.status = Note(), Note()
        self.buttons: dict[str, widgets.Button] = {}
        self.pacer = Pacer(self.draw, self.step, fps)
        self.pacer.observe(self._fit_window, "room")
        self._shown: list[Any] = []
        self._changes, self._listening = set(controls), False
        self._dialog = dialog_area()
        wrap = {"flex_flow": "row wrap", "align_items": "center", "max_width": "900px"}
        self._actions = widgets.HBox(layout=wrap)
        bar = widgets.HBox([*(c.widget for c in controls.values()), self._actions], layout=wrap)
        picture = widgets.Box([self.image]).add_class("explorer-picture")
        bar.add_class("explorer-controls")
        hint = Note()
        hint.say("If this line stays, a package is new to this page: save, reload, and run all.")
        pacer = self.pacer.or_else(hint)
        super().__init__([bar, picture, self.caption, self.status, self._dialog, pacer])
        self.add_class("explorer")

        self.play = None
        if "frame" in self.experiment.wants:
            self.play = self._add_button("Play", self._play_or_pause)
            self.play.layout.width = "64px"
            traitlets.dlink((self.pacer, "playing"), (self.play, "description"), _play_label)
            self._add_button("Step", self.step)
            self._add_button("Restart", self.restart)
        if "rng" in self.experiment.wants:
            self._add_button("New randomness", self.reseed)
        for name, control in controls.items():
            control.attach(name, partial(self._changed, name))
        self.experiment.restart(seed)
        self.draw()
        self._listening = True

    def __repr__(self) -> str:
        return f"The explorer {self.function.__name__}. Run the notebook to use its controls."

    def _ipython_display_(self) -> None:
        display_with_still(self.model_id, repr(self), self.controls.values(), self.frame)

    def render(self, frame: int = 0, **settings: Any) -> Frame:
        """The picture and caption for other settings. What is on the page stays as it is.

        A menu takes the name of an option, and a slider a number. A control left out keeps its
        value, or follows its fit. An animation runs from its start to `frame`.
        """
        values = self._values() | settings
        for name, setting in settings.items():
            if isinstance(control := self.controls[name], Choice) and isinstance(setting, str):
                values[name] = control.options[setting]
        experiment = copy.copy(self.experiment)
        experiment.restart(experiment.seed)
        fitted = experiment.fitted(values, settings)
        values |= {name: fitted[name] for name in fitted.keys() - settings.keys()}
        for count in range(0 if "memory" in experiment.wants else frame, frame + 1):
            experiment.frame = count
            shown = experiment.run(values)
        return self.sheet.frame([x for x in shown if not isinstance(x, Save)])

    def draw(self) -> None:
        """Call the function with the controls' values, and show what it returns."""
        with self._reporting():
            self._show(self.experiment.run(self._refit(self._values())))
            self.status.say("")

    def step(self) -> None:
        """Go on by one frame."""
        if self.experiment.frame < self.frames:
            self.experiment.frame += 1
            self.draw()
        else:
            self.pacer.playing = False

    def restart(self) -> None:
        """Go back to frame 0, with an empty memory."""
        self.experiment.restart(self.experiment.seed)
        self.draw()

    def reseed(self) -> None:
        """Restart with other random numbers."""
        self.experiment.seed += 1
        self.restart()

    def _values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    def _changed(self, name: str) -> None:
        if self._listening:
            self._changes.add(name)
            self.pacer.changed()

    def _refit(self, values: dict[str, Any]) -> dict[str, Any]:
        """Move the sliders that follow a control which has changed, and give the new values."""
        listening, self._listening = self._listening, False
        try:
            for name, value in self.experiment.fitted(values, self._changes).items():
                slider = self.controls[name]
                # Before the first picture, a slider that has moved was kept from the last run.
                if isinstance(slider, Slider) and (listening or not slider.moved):
                    slider.reach(value)
                    slider.moved, values[name] = False, slider.value
            self._changes.clear()
        finally:
            self._listening = listening
        return values

    def _show(self, shown: list[Any]) -> None:
        frame = self.sheet.frame([x for x in shown if not isinstance(x, Save)])
        self.frame, self._shown = frame, shown
        self.image.value = frame.url.encode()  # A page shows this a frame sooner than a file.
        layout = self.image.layout
        layout.width, layout.display = f"{frame.width}px", "block"
        layout.min_width = f"{round(0.8 * frame.width)}px"  # Any smaller, and it had better scroll.
        self.caption.say(frame.caption)
        if not self.pacer.playing:
            self.pacer.alt = frame.alt.removesuffix(frame.caption).strip()  # That stands below it.
        for label in _saves(shown):
            if label not in self.buttons:
                self._add_button(label, partial(self._save, label))

    def _fit_window(self, change: Any) -> None:
        """In a narrow window, put the panels in more rows."""
        width = WIDTH if change.new >= 0.8 * WIDTH / ZOOM else round(change.new * ZOOM)
        if width != self.sheet.width and self._shown:
            self.sheet.width = width
            self._show(self._shown)

    def _play_or_pause(self) -> None:
        if self.experiment.frame >= self.frames:
            self.restart()
        self.pacer.playing = not self.pacer.playing

    def _add_button(self, label: str, action: Callable[[], None]) -> widgets.Button:
        self.buttons[label] = button(label, action)
        self._actions.children += (self.buttons[label],)
        return self.buttons[label]

    def _save(self, label: str) -> None:
        with self._reporting():
            saves = _saves(self._shown)
            if "memory" not in self.experiment.wants:  # A running chain cannot be run again.
                self.status.say("Working at full size… A large photo can take a minute.")
                full = {name: control.full_value for name, control in self.controls.items()}
                saves = _saves(self.experiment.run(full))
            if label in saves:
                self.status.say(saves[label].write(self._dialog))
            else:
                self.status.say("There is nothing to save at these settings.", problem=True)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """Show an error on the page. Otherwise it would go to a log that nobody reads."""
        self.error = None
        try:
            yield
        except (Exception, KeyboardInterrupt) as error:
            self.error, self.pacer.playing = error, False
            last = traceback.extract_tb(error.__traceback__)[-1]
            if isinstance(error, NotImplementedError):
                message = f"This setting uses your own {last.name}. Do that exercise first."
            elif isinstance(error, KeyboardInterrupt):
                message = "Interrupted. Move a control to go on."
            else:
                message = f"{type(error).__name__} in {last.name}: {error}"
            stale = "\nThe picture is the last one that worked." if self.image.value else ""
            self.status.say(message + stale, problem=True)


def _saves(shown: list[Any]) -> dict[str, Save]:
    """By the label of its button, each thing that can be saved."""
    return {f"Save {x.name}": x for x in shown if isinstance(x, Save)}


def _play_label(playing: bool) -> str:
    return "Pause" if playing else "Play"
