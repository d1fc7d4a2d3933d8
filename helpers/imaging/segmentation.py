"""Split a picture into a bright and a dark class by sampling an Ising model.

Each pixel i has a gray value g_i, min–max scaled to [0, 1], and a spin ξ_i: +1 for bright, −1 for
dark. The posterior is π_T(ξ) ∝ exp(−J(ξ)/T), with

    J(ξ) = −Σ_⟨ij⟩ ξ_i ξ_j − Σ_i h_i ξ_i,    h_i = θ·2(g_i − threshold).

The first sum is the prior, of strength 1/T. The second is the likelihood: if the two classes have
the gray levels μ₋ and μ₊, plus Gaussian noise of variance σ², then Bayes' rule gives this form with

    threshold = (μ₋ + μ₊)/2,    θ/T = (μ₊ − μ₋)/(4σ²).

That is the textbook model, which `segment` samples when it is given a threshold. Left to itself, it
lets the two levels drift with the light, by applying the same model to `even_light(image)`.
"""

from dataclasses import dataclass, field
from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from helpers.arguments import Seed, count, finite, one_of, positive
from helpers.imaging.arrays import to_gray
from helpers.imaging.classes import USUAL_T, Classes, fit_classes
from helpers.imaging.flaws import stretch
from helpers.imaging.guess import LEAST_VARIANCE, blur_noise, fit_temperature, two_levels
from helpers.imaging.light import even_light
from helpers.lattice.grid import LARGEST
from helpers.lattice.ising.model import IsingModel
from helpers.lattice.ising.sampling import ising_marginals

STARTS = ("threshold", "random", "bright", "dark")


@dataclass(frozen=True, eq=False)
class Segmentation:
    """What `segment` found.

    Attributes:
        mask: True where the bright class is the more probable one.
        probability: the estimate of Pr(ξ_i = +1) for each pixel.
        sample: the chain's last spins.
        T, theta, threshold: the values used, whether given or fitted.
        picture: the gray values g that they refer to.
    """

    mask: np.ndarray = field(repr=False)
    probability: np.ndarray = field(repr=False)
    sample: np.ndarray = field(repr=False)
    T: float
    theta: float
    threshold: float
    picture: np.ndarray | None = field(default=None, repr=False)

    @property
    def labels(self) -> np.ndarray:
        """The mask as labels: 1 for dark and 2 for bright."""
        return self.mask.astype(np.uint8) + 1


@overload
def segment(
    image: ArrayLike,
    T: float | None = None,
    theta: float | None = None,
    threshold: float | None = None,
    start: str | ArrayLike = "threshold",
    sweeps: int = 100,
    method: str = "gibbs",
    rng: Seed = None,
) -> Segmentation: ...
@overload
def segment(
    image: ArrayLike, T: float | None = None, *, sweeps: int = 100, rng: Seed = None, classes: int
) -> Classes: ...
def segment(
    image: ArrayLike,
    T: float | None = None,
    theta: float | None = None,
    threshold: float | None = None,
    start: str | ArrayLike = "threshold",
    sweeps: int = 100,
    method: str = "gibbs",
    rng: Seed = None,
    classes: int | None = None,
) -> Segmentation | Classes:
    """Sample the posterior of a picture's labels, and give each pixel its more probable one.

    Without a `threshold`, the picture first goes through `even_light`, which allows for shadows,
    hot pixels, missing values and a frame. With one, it is only scaled: the textbook model.

    Whichever of `T`, `theta` and `threshold` you leave out comes from `fit_picture`. If you give
    `T` but not `theta`, the fitted θ/T is kept, so that `T` changes the prior alone.

    Args:
        image: (H, W) gray or (H, W, 3) RGB, on any scale. For a dark object, take `~result.mask`.
        T: the temperature.
        theta: θ ≥ 0, the weight of the picture against the neighbors.
        threshold: the scaled gray value, from 0 to 1, that favors neither class.
        start: the first spins: "threshold" (+1 above it), "random", "bright", "dark", or an array.
        sweeps: how long to run. The first half is burn-in, and the second half is averaged.
        method: the sampler, as in `sample_ising`.
        rng: a seed or a NumPy generator.
        classes: a number K, to fit K gray levels by EM and return `Classes`, whose `labels` run
            from 1 (dark) to K. The light is taken to be even. Only `T` (1.5 unless given),
            `sweeps` and `rng` apply.
    """
    burn_in = count("sweeps", sweeps, 1) // 2
    T = None if T is None else positive("T", T)
    if classes is not None:
        usual = isinstance(start, str) and (start, method) == ("threshold", "gibbs")
        if not (usual and theta is None and threshold is None):
            raise ValueError(
                "With classes, the levels and the noise are fitted and the sampler is Gibbs. "
                "Leave out theta, threshold, start and method."
            )
        return fit_classes(image, classes, T or USUAL_T, sweeps, rng)
    gray = even_light(image) if threshold is None else scaled_gray(image)
    if T is None or theta is None or threshold is None:
        fitted_T, fitted_theta, fitted_threshold = fit_picture(gray)
        T = fitted_T if T is None else T
        theta = T * fitted_theta / fitted_T if theta is None else theta
        threshold = fitted_threshold if threshold is None else threshold
    model = IsingModel(_field(gray, theta, threshold))
    spins = _first_spins(start, gray > threshold)
    probability, sample = ising_marginals(model, T, sweeps, burn_in, method, spins, rng)
    mask = probability > 0.5
    return Segmentation(mask, probability, sample, T, float(theta), float(threshold), gray)


def scaled_gray(image: ArrayLike) -> np.ndarray:
    """g: the picture in gray, from 0 at its darkest pixel to 1 at its brightest, as `float32`.

    A constant picture has no brighter class, and becomes 0 everywhere.
    """
    return stretch(to_gray(image))


def picture_field(image: ArrayLike, theta: float, threshold: float = 0.5) -> np.ndarray:
    """The field h = θ·2(g − threshold) of a picture, where g is `scaled_gray(image)`."""
    return _field(scaled_gray(image), theta, threshold)


def _field(g: np.ndarray, theta: float, threshold: float) -> np.ndarray:
    theta, threshold = finite("theta", theta), finite("threshold", threshold)
    if not 0 <= theta < LARGEST / 2:
        raise ValueError(f"theta must be at least 0 and below {LARGEST / 2:g}, not {theta:g}.")
    if not 0 <= threshold <= 1:
        raise ValueError(
            f"threshold must be from 0 (the darkest pixel) to 1 (the brightest), not {threshold:g}."
        )
    return theta * 2 * (g - threshold)


def fit_picture(image: ArrayLike) -> tuple[float, float, float]:
    """Estimate (T, θ, threshold) from a rough first guess at the two classes.

    The guess is a blurred copy of the picture, split by Otsu's method. Its median gray levels μ₋
    and μ₊, and the picture's variance σ² around them, give the threshold and θ/T by the formulas of
    this module. T is where the prior would break as many bonds as the guess does.

    This fits the textbook model. For the values that `segment` chooses, pass `even_light(image)`.
    """
    gray = scaled_gray(image)
    smooth, noise = blur_noise(gray)
    dark, bright = two_levels(smooth, noise)
    if dark == bright:  # A blank picture: call it dark, and put the other level out of its reach.
        bright = 2 - dark if gray.any() else 1.0
    threshold = (dark + bright) / 2
    guess = smooth > np.float64(threshold)
    levels = np.where(guess, np.float32(bright), np.float32(dark))
    variance = max(float(np.mean((gray - levels) ** 2)), LEAST_VARIANCE)
    T = fit_temperature(guess)
    return T, T * (bright - dark) / (4 * variance), threshold


def _first_spins(start: str | ArrayLike, above: np.ndarray) -> ArrayLike | None:
    """The `start` of `segment` as a `start` for the sampler."""
    if not isinstance(start, str):
        return start
    one_of("start", start, STARTS)
    if start == "random":
        return None
    bright = above if start == "threshold" else np.full_like(above, start == "bright")
    return 2 * bright.astype(np.int8) - 1
