"""Draw from a Potts model, or anneal it. Two labels go to the Ising model's faster samplers."""

import numpy as np
from numpy.typing import ArrayLike

from helpers.arguments import Seed
from helpers.lattice.driver import COLDEST, Sampler, inverse_temperatures, last_state, shares
from helpers.lattice.fast.sweep import FastCheckerboard
from helpers.lattice.grid import check_model
from helpers.lattice.ising.annealing import anneal, cooling_schedule
from helpers.lattice.ising.model import IsingModel, up_where
from helpers.lattice.ising.rules import gibbs
from helpers.lattice.potts.model import PottsModel


def sample_potts(
    model: PottsModel, T: ArrayLike, sweeps: int, start: ArrayLike | None = None, rng: Seed = None
) -> np.ndarray:
    """Run a Gibbs sampler for π_T ∝ exp(−J/T), and return its final labels.

    A sweep draws each site from its `conditional`, one color of a checkerboard at a time.

    Args:
        model: the `PottsModel`.
        T: the temperature, or one temperature for each sweep. Falling temperatures anneal.
        sweeps: how long to run.
        start: the first labels; by default they are random.
        rng: a seed or a NumPy generator.
    """
    betas, rng = inverse_temperatures(T, sweeps), np.random.default_rng(rng)
    return _labels(last_state(_sampler(model, betas, start, rng), betas, rng))


def potts_marginals(
    model: PottsModel,
    T: ArrayLike,
    sweeps: int,
    burn_in: int = 0,
    start: ArrayLike | None = None,
    rng: Seed = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Estimate Pr(x_i = k). Return the estimates, of shape (K, H, W), and the final labels.

    The estimate is the share of sweeps after which the site had that label, leaving out the first
    `burn_in` of the `sweeps`. The other arguments are `sample_potts`'s.
    """
    betas, rng = inverse_temperatures(T, sweeps), np.random.default_rng(rng)
    sampler, K = _sampler(model, betas, start, rng), len(model.field)
    share, last = shares(sampler, betas, rng, burn_in, [1] if K == 2 else range(1, K + 1))
    return np.concatenate([share, 1 - share]) if K == 2 else share, _labels(last)


def anneal_potts(model: PottsModel, sweeps: int = 100, rng: Seed = None) -> np.ndarray:
    """Cool the Gibbs sampler, and return its final labels: a low energy, not always the least.

    Two labels go to `anneal`. More start from each site's favorite, and follow the same schedule.
    """
    check_model(model, PottsModel)
    if len(model.field) == 2:
        return _labels(anneal(model.as_ising(), sweeps, rng=rng))
    T = cooling_schedule(IsingModel(model.field[0], model.coupling / 2, model.neighbors), sweeps)
    return sample_potts(model, np.maximum(T, COLDEST), sweeps, model.field.argmax(0) + 1, rng)


def _sampler(
    model: PottsModel, betas: np.ndarray, start: ArrayLike | None, rng: np.random.Generator
) -> Sampler:
    check_model(model, PottsModel)
    if start is None:
        start = rng.integers(1, len(model.field), model.shape, np.uint8, endpoint=True)
    labels = model.as_labels(start)
    if len(model.field) == 2:
        return FastCheckerboard(model.as_ising(), up_where(labels == 1), gibbs, betas)
    return FastCheckerboard(model, labels, gibbs, betas)


def _labels(state: np.ndarray) -> np.ndarray:
    """Labels as they are, or the labels 1 and 2 for the spins +1 and −1."""
    return state if state.dtype == np.uint8 else ((3 - state) // 2).astype(np.uint8)
