import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import LineModel, exact_line_posterior, example_image, psnr, restore, shaded_shapes
from helpers.imaging import restoration

TRUTH = shaded_shapes(96, rng=100)


def noisy(sigma):
    return np.random.default_rng(0).normal(TRUTH, sigma)


@pytest.mark.parametrize("sigma", [0.04, 0.12])
def test_defaults_beat_the_best_blur(sigma):
    g = noisy(sigma)
    blur = max(psnr(cv2.GaussianBlur(g, (0, 0), s), TRUTH) for s in (0.5, 0.7, 1, 1.4, 2))
    assert psnr(restore(g, rng=0).image, TRUTH) > blur + 2


@pytest.mark.parametrize("sigma", [0.01, 0.03, 0.1])
@pytest.mark.parametrize("name", ["coins", "astronaut"])
def test_a_photo_is_no_worse_than_before(name, sigma):
    photo = example_image(name, max_side=112)
    g = np.random.default_rng(0).normal(photo, sigma)
    assert psnr(restore(g, rng=0).image, photo) > psnr(g, photo)


@pytest.mark.parametrize("spread, width", [(0.2, 0.65), (0.06, 0.5)])
def test_texture_all_over_is_not_wiped_out(spread, width):
    white = np.random.default_rng(1).normal(0.5, spread, (96, 96))
    texture = cv2.GaussianBlur(white, (0, 0), width)
    g = np.random.default_rng(0).normal(texture, 0.01)
    assert psnr(restore(g, rng=0).image, texture) > psnr(g, texture) - 0.1


def test_a_blank_frame_does_not_sway_the_choice():
    photo = example_image("coins", max_side=64)
    g = np.random.default_rng(0).normal(photo, 0.03)
    alone = restore(g, 0.03, rng=0).image
    framed = restore(np.pad(g, 40), 0.03, rng=0).image[40:-40, 40:-40]
    assert psnr(framed, photo) > psnr(alone, photo) - 0.3


def test_a_large_picture_is_judged_by_all_its_parts():
    rough = np.random.default_rng(1).normal(0.5, 0.03, (40, 600))
    photo = np.where(np.arange(600) < 260, 0.5, rough)
    g = np.random.default_rng(0).normal(photo, 0.02)
    assert psnr(restore(g, rng=0).image, photo) > psnr(g, photo)


def test_what_is_given_is_kept_and_the_rest_is_chosen():
    g = noisy(0.08)[:48, :48]
    assert restore(g, smoothness=70, rng=0).model.smoothness == 70
    assert restore(g, line_cost=0, rng=0).model.line_cost == 0
    assert restore(g, line_cost=2.5, rng=0).model.smoothness > 70


def test_the_search_finds_a_least_risk_that_lies_between_its_trials(monkeypatch):
    def risk(model, sweeps, seed):
        bowl = (model.smoothness - 23) ** 2 + (model.line_cost - 1.6) ** 2
        return np.full(model.observed.shape, bowl)

    monkeypatch.setattr(restoration, "stein_risk", risk)
    model = LineModel(noisy(0.08)[:8, :8], 0, 0, noise=0.08)
    found = restoration._least_risk(model, [10, 20, 30, 40, 50, 60], [0, 1, 2, 3], 3, 0)
    assert found == pytest.approx((23, 1.6))
    assert restoration._least_risk(model, [30, 40], [2], 3, 0) == (30, 2)  # No step beyond an end.


def test_the_default_and_polished_are_the_mean():
    g = noisy(0.08)[:24, :24]
    for estimate in ("mean", "polished"):
        assert np.array_equal(restore(g, rng=0).image, restore(g, estimate=estimate, rng=0).image)


def test_the_mean_is_the_posterior_mean():
    g = np.array([[0.1, 0, 0.9], [-0.1, 0.4, 1.1], [0, 0.8, 1]])
    exact = exact_line_posterior(LineModel(g, 16, 1, 0.5, noise=0.25))
    result = restore(
        g, 0.25, smoothness=16, line_cost=1, corner_cost=0.5, estimate="mean", sweeps=30_000, rng=0
    )
    assert result.image == pytest.approx(exact.mean, abs=0.005)
    assert result.lines == pytest.approx(exact.lines, abs=0.01)


def test_the_right_noise_model_wins_on_photon_counts():
    g = np.random.default_rng(0).poisson(30 * TRUTH) / 30
    poisson = restore(g, photons=30, rng=0).image
    assert poisson.min() > 0
    assert psnr(poisson, TRUTH) > psnr(restore(g, rng=0).image, TRUTH) + 0.5


@pytest.mark.parametrize("estimate", ["mean", "map"])
def test_the_lines_enclose_a_disk(estimate):
    y, x = np.indices((40, 50))
    disk = np.hypot(x - 20, y - 22) < 12
    g = np.random.default_rng(0).normal(0.5 * disk + x / 200, 0.04)
    assert np.sum(restore(g, estimate=estimate, rng=0).regions != disk) <= 2  # A speck or two.


def test_annealing_ends_below_the_energy_of_the_mean():
    mean, best = (restore(noisy(0.08), estimate=each, rng=0) for each in ("mean", "map"))
    energy = best.model.energy
    assert energy(best.image, best.lines) < energy(mean.image, mean.lines > 0.5)


def test_the_scale_of_the_picture_does_not_matter():
    g = noisy(0.08)
    before = g.copy()
    scaled = restore(256 * g, rng=0).image / 256
    assert scaled == pytest.approx(restore(g, rng=0).image, abs=1e-3)
    assert np.array_equal(g, before)


@pytest.mark.parametrize("image", [np.zeros((5, 4)), np.full((1, 1), 0.3), np.eye(30) > 0, TRUTH])
def test_a_picture_without_noise_is_left_alone(image):
    assert restore(image, rng=0).image == pytest.approx(image.astype(float), abs=0.01)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.tuples(st.integers(1, 6), st.integers(1, 6)),
    st.sampled_from([0, 1e-3, 1, 1e3]),
    st.sampled_from([{}, {"noise": 1e-6}, {"noise": 1e6}, {"photons": 1e-6}, {"photons": 1e3}]),
    st.sampled_from([None, 0, 1e18]),
    st.sampled_from([1e-12, 1, 1e6]),
    st.sampled_from(["mean", "map"]),
    st.integers(1, 7),
)
def test_extremes_give_finite_results(shape, scale, noise, smoothness, T, estimate, sweeps):
    g = scale * np.random.default_rng(0).random(shape)
    result = restore(
        g, **noise, smoothness=smoothness, T=T, estimate=estimate, sweeps=sweeps, rng=0
    )
    assert result.image.shape == shape and result.image.dtype == np.float32
    assert np.isfinite(result.image).all()
    assert 0 <= result.lines.min() <= result.lines.max() <= 1
    assert not result.lines[0, :, -1].any() and not result.lines[1, -1].any()


@pytest.mark.parametrize(
    "image, options, words",
    [
        (np.zeros((4, 4, 3)), {}, "gray"),
        (np.zeros((0, 4)), {}, "one pixel"),
        (np.ma.masked_equal(np.eye(4), 1), {}, "masked"),
        (np.full((4, 4), np.nan), {}, "NaN"),
        (np.eye(4), {"noise": 0}, "noise"),
        (np.eye(4), {"noise": 0.1, "photons": 5}, "not both"),
        (-np.eye(4), {"photons": 5}, "counts"),
        (np.eye(4), {"photons": 1e7}, "counts"),
        (np.eye(4), {"line_cost": -1}, "line_cost"),
        (np.eye(4), {"estimate": "mode"}, "estimate"),
        (np.eye(4), {"sweeps": 0}, "sweeps"),
        (np.eye(4), {"sweeps": "many", "estimate": "map"}, "sweeps"),
        (np.eye(4), {"chains": 0}, "chains"),
        (np.eye(4), {"T": np.nan}, "T must"),
    ],
)
def test_bad_input(image, options, words):
    with pytest.raises(ValueError, match=words):
        restore(image, **options)


def test_shaded_shapes_are_shaded_and_have_steps():
    steps = np.abs(np.diff(TRUTH))
    assert 0.05 <= TRUTH.min() < TRUTH.max() <= 0.95
    assert 1e-4 < np.median(steps) < 0.02 and steps.max() > 0.3
    assert np.array_equal(TRUTH, shaded_shapes(96, rng=100))
