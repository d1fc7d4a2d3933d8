import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import estimate_noise, example_image, shaded_shapes

SHAPES = shaded_shapes(128, rng=100)
Y, X = np.indices(SHAPES.shape)


def noisy(picture, sigma):
    return np.random.default_rng(0).normal(picture, sigma)


@pytest.mark.parametrize("sigma", [0.01, 0.03, 0.1])
@pytest.mark.parametrize("name", ["camera", "coins", "coffee", "astronaut"])
def test_photos(name, sigma):
    assert estimate_noise(noisy(example_image(name), sigma)) == pytest.approx(sigma, rel=0.15)


def grain(width):
    field = cv2.GaussianBlur(np.random.default_rng(1).normal(size=SHAPES.shape), (0, 0), width)
    return field / field.std()


HARD = {
    "a blank frame": np.pad(noisy(SHAPES, 0.05), 150),
    "a gray blank": np.where(X < 90, 0.5, noisy(SHAPES, 0.05)),
    "clipped at black": noisy(SHAPES * (X > 90), 0.05).clip(0, 1),
    "clipped at white": noisy(SHAPES + 0.5, 0.05).clip(0, 1),
    "clipped all over": noisy(0.06 + 0 * X, 0.05).clip(0, 1),
    "rough on one side": noisy(SHAPES + 0.3 * grain(0.3) * (X > 40), 0.05),
    "texture all over": noisy(SHAPES + 0.15 * grain(1), 0.05),
    "a fine pattern": noisy(SHAPES + 0.2 * ((X + Y) % 2), 0.05),
    "gaps": np.where(X < 60, np.nan, noisy(SHAPES, 0.05)),
    "masked": np.ma.masked_where(X < 60, noisy(SHAPES, np.where(X < 60, 0.001, 0.05))),
    "a no-data value": np.where(X < 60, -3.4e38, noisy(SHAPES, 0.05)).astype(np.float32),
    "one row": noisy(np.zeros((1, 4000)), 0.05),
    "small": noisy(SHAPES[:24, :24], 0.05),
}


@pytest.mark.parametrize("case", HARD)
def test_what_is_not_noise_is_not_counted(case):
    assert estimate_noise(HARD[case]) == pytest.approx(0.05, rel=0.25)


@pytest.mark.parametrize("sigma", [1, 10])
def test_whole_numbers_keep_their_scale(sigma):
    picture = noisy(50 + 150 * SHAPES, sigma).round().astype(np.uint8)
    assert estimate_noise(picture) == pytest.approx(sigma, rel=0.15)


def test_a_drawing_has_no_noise():
    page = np.full((100, 400), 255, np.uint8)
    for y in range(12, 100, 14):
        cv2.putText(page, "a chain forgets where it began " * 2, (2, y), 0, 0.4, 0, 1, cv2.LINE_AA)
    assert estimate_noise(page) < 0.5
    assert estimate_noise(example_image("horse")) < 0.001


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(1, 20), st.integers(1, 20), st.sampled_from([0.5, 256]))
def test_any_shape_gives_a_number_that_scales_with_the_picture(rows, columns, scale):
    g = noisy(np.zeros((rows, columns)), 1)
    assert 0 < estimate_noise(g) < 5
    assert estimate_noise(scale * g) == pytest.approx(scale * estimate_noise(g), abs=1e-3)


def test_caution_matters_only_where_nothing_is_plain():
    plain, rough = noisy(SHAPES, 0.01), noisy(0.08 * grain(0.65), 0.01)
    assert estimate_noise(plain, cautious=True) == estimate_noise(plain)
    assert estimate_noise(rough, cautious=True) < 0.0125 < estimate_noise(rough)


@pytest.mark.parametrize("width", [0.5, 0.55, 0.6])
def test_caution_sees_through_grain_that_is_nearly_white(width):
    """Removing noise of √2 σ would do as much harm as good."""
    assert estimate_noise(noisy(0.04 * grain(width), 0.01), cautious=True) < 0.01 * np.sqrt(2)


def test_choosing_the_plainest_blocks_does_not_bias_pure_noise():
    noises = np.random.default_rng(0).normal(size=(20, 96, 96))
    for cautious in (False, True):
        assert np.mean([estimate_noise(g, cautious) for g in noises]) == pytest.approx(1, abs=0.03)
