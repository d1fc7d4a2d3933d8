"""Samples, posterior means and the annealed MAP of a `LineModel`, by Gibbs sampling.

A stiff membrane hardly ever tears once it is whole, nor moves a tear. So a run spends its first
third on a warm-up, in which λ grows to its full value: the strong boundaries form first, while
their exact places can still change.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import repeat

import numpy as np

from helpers.arguments import Seed, count, within
from helpers.lattice.fast.line_sweep import LineSampler
from helpers.lattice.lines.model import TEMPERATURES, LineModel
from helpers.running import in_parallel

Pair = tuple[np.ndarray, ...]  # A picture of shape (H, W), and lines of shape (2, H, W).
# Two schedules, found by trial on piecewise smooth pictures. The warm-up starts at this share of λ.
SOFTEST = 1 / 20
# Shares of the run, and of T. The lines settle above T/5; then the picture's jitter dies down.
COOLING = {1 / 3: 1, 3 / 4: 1 / 5, 1: 1e-7}


def line_chain(model: LineModel, T: float = 1.0, rng: Seed = None) -> Iterator[Pair]:
    """An endless iterator of (f, l), one pair for each sweep of the sampler.

    It starts at the observed picture, and its stationary law is ∝ exp(−U(f, l)/T).
    """
    sampler = LineSampler(model, np.random.default_rng(rng))
    return map(sampler.advance, repeat(within("T", T, *TEMPERATURES)), repeat(model.smoothness))


def line_means(model: LineModel, T: float, sweeps: int, chains: int, rng: Seed = None) -> Pair:
    """E[f] and Pr(l_e = 1), from the last two thirds of each of several independent chains."""
    images, lines = zip(*_run_chains(LineSampler.average, model, T, sweeps, chains, rng))
    return sum(images[1:], images[0]) / chains, sum(lines[1:], lines[0]) / chains


def anneal_lines(model: LineModel, T: float, sweeps: int, chains: int, rng: Seed = None) -> Pair:
    """The (f, l) of least energy among several chains, each warmed up at T and then cooled."""

    def cool(sampler: LineSampler, temperatures: np.ndarray, smoothness: float) -> Pair:
        progress = np.arange(sweeps // 3 + 1, sweeps + 1) / sweeps
        cooling = np.exp(np.interp(progress, list(COOLING), np.log(list(COOLING.values()))))
        return sampler.advance(cooling * temperatures, smoothness)

    results = _run_chains(cool, model, T, sweeps, chains, rng)
    return min(results, key=lambda result: model.energy(*result))


def stein_risk(model: LineModel, sweeps: int, rng: Seed = None) -> np.ndarray:
    """Each pixel's squared error in the posterior mean m, estimated without the truth.

    Under Gaussian noise, (m − g)² + 2 Var[f] − σ² has the same expectation, even if the prior is
    wrong (Stein, 1981). Here Var[f] = E(f − g)² − (m − g)². We take the two factors of (m − g)²
    from two chains, so that their errors do not add to it.
    """
    average, g = partial(LineSampler.average, misfit=True), model.observed
    (m1, misfit1), (m2, misfit2) = _run_chains(average, model, 1, sweeps, 2, rng)
    return misfit1 + misfit2 - (m1 - g) * (m2 - g) - model.noise**2  # type: ignore[operator]


def _run_chains(
    finish: Callable[..., Pair], model: LineModel, T: float, sweeps: int, chains: int, rng: Seed
) -> list[Pair]:
    """Warm each chain up. `finish` gets it, with a T for each remaining sweep, and λ."""
    temperatures = np.full(count("sweeps", sweeps, 1) - sweeps // 3, within("T", T, *TEMPERATURES))

    def run(_: int, rng: np.random.Generator) -> Pair:
        sampler = LineSampler(model, rng)
        sampler.advance(T, model.smoothness * np.geomspace(SOFTEST, 1, sweeps // 3))
        return finish(sampler, temperatures, model.smoothness)

    return in_parallel(run, range(count("chains", chains, 1)), rng)
