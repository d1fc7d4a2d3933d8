import io

import numpy as np
import pytest
from PIL import Image

from helpers import example_image
from helpers.display import Picture, Plot, Probability, slider
from helpers.display.sheet import Sheet

X = np.linspace(1, 5, 20)
PLOTS = [
    Plot(x="x").line(X, X, "one"),
    Plot(x="x").line(X, 100 * X, "one").level(3, "level"),
    Plot(x="x").line(X, X, "one", color="red"),
    Plot(x="x").bars(X, X, "bars").errorbars(X, X, 1),
    Plot(x="x", ylim=(0, 1)).histogram(X, 4).mark(2).text(2, 0.5, "here"),
    Plot(x="x").contours(X, X, np.outer(X, X)).segments([0, 0], [1, 1]).band(X, X, 2 * X),
    Plot(log="xy").points(X, 10**-X).exact(X, X),
]


@pytest.mark.parametrize("plot", PLOTS)
def test_a_reused_figure_paints_what_a_new_one_would(plot):
    sheet, expected = Sheet(height=150), Sheet(height=150).paint([plot])
    for earlier in PLOTS[::2]:
        sheet.paint([earlier])
        assert np.array_equal(sheet.paint([plot]), expected)


@pytest.mark.parametrize("options", [{}, {"square": True}, {"axes": False}])
def test_a_new_x_axis_alone_is_painted_as_on_a_new_figure(options):
    short, long = (Plot(x="x", xlim=(0, n), ylim=(0, 5), **options).line(X, X, "a") for n in (5, 9))
    sheet = Sheet(height=150)
    before = sheet.paint([short])
    assert np.array_equal(sheet.paint([long]), Sheet(height=150).paint([long]))
    assert np.array_equal(sheet.paint([short]), before)


@pytest.mark.parametrize(
    "values",
    [[[False, True]], np.int8([[-1, 1]]), [[-0.5, 1.5]], np.uint8([[0, 255]]), [[np.nan, 1]]],
)
def test_masks_spins_and_gray_values_run_from_black_to_white(values):
    rgb = Picture(values).paint(100, 100)
    assert rgb[20, 20].tolist() == [0, 0, 0] and rgb[20, -20].tolist() == [255, 255, 255]


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (5000, 1), (30, 40)])
def test_any_shape_fits_its_place(shape):
    rgb = Sheet().paint(4 * [Probability(np.zeros(shape), "A title")])
    assert rgb.shape[0] < 450 and rgb.shape[1] == 1080


def test_bad_panels_and_sliders_are_named():
    with pytest.raises(ValueError, match="Picture"):
        Sheet().paint([np.eye(2)])
    with pytest.raises(ValueError, match="shape"):
        Sheet().paint([Picture([1, 2])])
    with pytest.raises(ValueError, match="above zero"):
        slider(0, 1, log=True)


def test_photos_are_small_jpegs_and_plots_and_masks_are_exact():
    photo, noise = (
        example_image("coffee", color=True),
        np.random.default_rng(0).random((360, 360, 3)),
    )
    for panels in ([Picture(photo), Probability(photo[..., 0])], 3 * [Picture(noise)]):
        frame = Sheet().frame(panels)
        assert frame.kind == "jpeg" and len(frame.url) < 100_000
    mask = Picture(photo[..., 0] > 0.5)
    for panels in (PLOTS[:3], [mask, PLOTS[0]], [mask], [Picture(np.ones((1, 400)))]):
        frame = Sheet().frame(panels)
        assert np.array_equal(Image.open(io.BytesIO(frame.data)).convert("RGB"), frame.rgb)


def test_a_bar_that_is_cut_off_says_so():
    def paint(height):
        return Sheet(height=150).paint([Plot(xlim=(0, 3), ylim=(0, 1)).bars([1], [height])])

    assert not np.array_equal(paint(2), paint(3))


@pytest.mark.parametrize(
    ("arguments", "stops"),
    [
        ((0, 10, 5, 4), [0, 4, 5, 8, 10]),
        ((0, 1, 0.3, 0.3), [0, 0.3, 0.6, 0.9, 1]),
        ((0, 3e-8, 0, 1e-8), [0, 1e-8, 2e-8, 3e-8]),
        ((1, 40, 3, 0.5, True), [1, 3, 10, 40]),
    ],
)
def test_a_slider_stops_at_its_value_and_its_top(arguments, stops):
    control = slider(*arguments)
    assert list(control.options.values()) == stops and control.value == arguments[2]
