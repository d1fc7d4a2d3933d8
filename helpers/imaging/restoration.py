"""Remove noise from a picture, and find its boundaries, with the line process.

`helpers.lattice.lines.model` defines the model. Here its parameters are chosen from the picture:
σ by `estimate_noise`, then λ and α so that Stein's estimate of the squared error is least.
"""

from dataclasses import dataclass, field, replace
from functools import cache

import cv2
import numpy as np
from numpy.typing import ArrayLike

from helpers.arguments import Seed, count, one_of
from helpers.imaging.arrays import as_picture
from helpers.imaging.noise import LEAST_NOISE, estimate_noise
from helpers.lattice.lines.model import LineModel, enclosed_regions
from helpers.lattice.lines.sampling import anneal_lines, line_means, stein_risk

# Saved copies of notebook 12 ask for "polished", and get the mean.
ESTIMATES = {"mean": line_means, "map": anneal_lines, "polished": line_means}
# The values on trial; the search starts in the middle of each list. The springs' reach σ√λ runs
# from a sixth of a pixel, which changes almost nothing, to 4, beyond which the chains mix too
# slowly. Rough photos take the low line costs, and clean shapes the high ones.
REACHES = tuple(2 ** (k / 2) for k in range(-5, 5))
LINE_COSTS = (0.0, 1.0, 1.5, 2.0, 2.5, 3.0, 4.5)
# The trials see 8 × 8 tiles of 32 × 32 pixels, so their cost does not grow with the picture.
TILES, TILE = 8, 32


@dataclass(frozen=True, eq=False)
class Restoration:
    """What `restore` returns.

    Attributes:
        image: the restored picture, on the scale of the noisy one; float32, not clipped.
        lines: the probability of a line on each edge; for the MAP, 0 or 1. `lines[0, r, c]` is the
            edge to the right of pixel (r, c), and `lines[1, r, c]` the edge below it.
        model: the `LineModel` that was sampled, with the parameters that were chosen.
    """

    image: np.ndarray = field(repr=False)
    lines: np.ndarray = field(repr=False)
    model: LineModel

    @property
    def regions(self) -> np.ndarray:
        """The regions that the lines of probability above ½ enclose: 0, 1, … by falling size.

        One gap in a boundary joins two regions. The MAP's lines have fewer gaps than the mean's.
        """
        return enclosed_regions(self.lines > 0.5)


def restore(
    image: ArrayLike,
    noise: float | None = None,
    *,
    photons: float | None = None,
    estimate: str = "mean",
    smoothness: float | None = None,
    line_cost: float | None = None,
    corner_cost: float = 0.3,
    T: float = 1.0,
    sweeps: int = 150,
    chains: int = 4,
    rng: Seed = None,
) -> Restoration:
    """Sample a picture and its lines together, given a noisy gray `image`.

    The result is the posterior mean: the plain average of the samples, with its Monte Carlo error.
    The model suits smooth regions with sharp boundaries. It loses texture that is fainter than the
    noise, and blurs a boundary whose step is below about twice the noise. With a high `line_cost`
    or `smoothness`, short chains can stay stuck with the wrong lines. Time and memory are linear
    in pixels. Give `noise` for a picture that is fine grain all over, such as a close-up of sand:
    nothing tells that grain from noise, and it would be removed.

    Args:
        image: g, a 2-D array on any scale. The result has the same scale.
        noise: σ of Gaussian noise, on the scale of `image`. None estimates it from the picture,
            erring low if it has no plain part.
        photons: for Poisson noise instead, the count that a value of 1 stands for. Pass raw counts
            with `photons=1`, or `counts / n` with `photons=n`.
        estimate: "mean" for the posterior mean and the line probabilities. "map" for one picture
            and one set of lines, found by annealing: their energy is low, but need not be the
            least. "polished" is another name for "mean".
        smoothness: λ. A pixel is averaged with others up to about σ√λ pixels away. None chooses
            it by short trial runs, for the least estimated error of the posterior mean.
        line_cost: α, the price of a line element. None chooses it in the same way.
        corner_cost: γ, the weight of the prices for endings, turns and junctions. The default
            clears most stray lines, and keeps slanting outlines, which are all turns, affordable.
        T: the temperature. Only at 1 are the samples from the posterior. Annealing cools from here.
        sweeps: the length of each chain. The first third is a warm-up. A trial is half as long.
        chains: how many independent chains to run, on all cores.
        rng: a seed or a generator.
    """
    g, rng = as_picture(image), np.random.default_rng(rng)
    one_of("estimate", estimate, ESTIMATES)
    if noise is None and photons is None:
        noise = estimate_noise(g, cautious=True)
    model = LineModel(g, smoothness or 0, line_cost or 0, corner_cost, noise, photons)
    if smoothness is None or line_cost is None:
        trial = _trial_model(model)
        lambdas = [(reach / trial.noise) ** 2 for reach in REACHES]  # type: ignore[operator]
        smoothness, line_cost = _least_risk(
            trial,
            lambdas if smoothness is None else [smoothness],
            list(LINE_COSTS) if line_cost is None else [line_cost],
            (count("sweeps", sweeps, 1) + 1) // 2,
            seed=int(rng.integers(2**63)),
        )
        model = replace(model, smoothness=smoothness, line_cost=line_cost)
    restored, lines = ESTIMATES[estimate](model, T, sweeps, chains, rng)
    return Restoration(restored, lines.astype(np.float32, copy=False), model)


def _trial_model(model: LineModel) -> LineModel:
    """The model for a mosaic of tiles from all over the picture, with Gaussian noise."""

    def bands(length: int) -> np.ndarray:
        if length <= TILES * TILE:
            return np.arange(length)
        return np.add.outer(np.linspace(0, length - TILE, TILES, dtype=int), range(TILE)).ravel()

    g = model.observed[np.ix_(*map(bands, model.observed.shape))]
    if model.photons is None:
        return replace(model, observed=g)
    # Anscombe's 2√(k + 3/8) has a variance near 1 for a Poisson count k. We scale it to the noise
    # at the average brightness, where it then has the picture's own contrast.
    counts = g * model.photons
    sigma = max(float(np.sqrt(counts.mean() + 3 / 8)) / model.photons, LEAST_NOISE)
    return replace(model, observed=2 * sigma * np.sqrt(counts + 3 / 8), noise=sigma, photons=None)


def _least_risk(
    model: LineModel, lambdas: list[float], alphas: list[float], sweeps: int, seed: int
) -> tuple[float, float]:
    """Walk downhill on the grid of (λ, α). The trials share a seed, so that they compare well."""
    # Blank and clipped areas have no noise, so Stein's estimate does not hold there.
    noisy = cv2.morphologyEx(model.observed, cv2.MORPH_GRADIENT, np.ones((3, 3))) > 0

    @cache
    def risk(i: int, j: int) -> float:
        if not (0 <= i < len(lambdas) and 0 <= j < len(alphas)):
            return np.inf
        trial = replace(model, smoothness=lambdas[i], line_cost=alphas[j])
        return stein_risk(trial, sweeps, seed)[noisy].sum(dtype=float)

    i, j = len(lambdas) // 2, len(alphas) // 2
    while True:
        steps = [(i - 1, j), (i, j - 1), (i + 1, j), (i, j + 1)]
        better = next((step for step in steps if risk(*step) < risk(i, j)), None)
        if better is None:
            left, below, right, above = (risk(*step) - risk(i, j) for step in steps)
            return _between(lambdas, i, left, right), _between(alphas, j, below, above)
        i, j = better


def _between(values: list[float], best: int, before: float, after: float) -> float:
    """Where a parabola is least, if the neighbors of `values[best]` are worse by these amounts."""
    shift = (before - after) / (before + after) / 2 if 0 < before + after < np.inf else 0
    return float(np.interp(best + shift, range(len(values)), values))
