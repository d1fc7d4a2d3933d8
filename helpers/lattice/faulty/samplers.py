"""Ising samplers that are WRONG ON PURPOSE, for notebook 10. To sample, use `sample_ising`.

The right sampler here is textbook Metropolis on an open grid with unit coupling. It starts from the
sign of the field. A step picks a site, flips it with probability min(1, exp(−ΔJ/T)), where
ΔJ = 2 ξ_i (Σ_j ξ_j + h_i), and records the state. Each mistake changes one part of that:

    diagonal_neighbors   The sum runs over the four diagonal sites.
    halved_coupling      ΔJ = ξ_i (Σ_j ξ_j + 2 h_i): the sum has lost its factor 2.
    zero_one_spins       The start holds 0 for −1. A flip is ξ → −ξ, so the zeros never change.
    dropped_rejections   A state is recorded only if it differs from the one before.
    all_at_once          In one step every site decides, from its neighbors' old spins.

Results show a zero as −1, as a picture of `spins > 0` would.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from helpers.arguments import Seed, count, one_of, positive
from helpers.chains.distributions import total_variation
from helpers.chains.markov import MarkovChain
from helpers.compiled import kernel
from helpers.lattice.driver import BATCH
from helpers.lattice.fast.neighbors import Sites, list_sites, local_field
from helpers.lattice.ising.exact import all_spins, exact_law, refuse_above, state_index
from helpers.lattice.ising.model import IsingModel, up_where
from helpers.running import batches

MISTAKES = (
    "diagonal_neighbors",
    "halved_coupling",
    "zero_one_spins",
    "dropped_rejections",
    "all_at_once",
)
MOST_SITES = 10  # for the exact answers: their matrix is 1,024 × 1,024


@dataclass(frozen=True, eq=False, repr=False)
class FaultySampler:
    """Metropolis for the field h at temperature T, with any of the `MISTAKES`, or with none.

    `sample` and `records` run it on a grid of any size. `chain`, `law` and `distance` are exact,
    and are for grids of at most 10 sites.
    """

    model: IsingModel
    T: float
    mistakes: tuple[str, ...]

    def __init__(self, field: Any, T: float, mistakes: Iterable[str] = ()) -> None:
        mistakes = (mistakes,) if isinstance(mistakes, str) else tuple(mistakes)
        for mistake in mistakes:
            one_of("Each mistake", mistake, MISTAKES)
        vars(self).update(model=IsingModel(field), T=positive("T", T), mistakes=mistakes)

    @cached_property
    def _believed(self) -> IsingModel:
        """The model whose ΔJ the sampler really computes."""
        c = 0.5 if "halved_coupling" in self.mistakes else 1
        if "diagonal_neighbors" in self.mistakes:
            diagonals = np.multiply.outer([0, 0, c, c], np.ones(self.model.shape))
            return IsingModel(self.model.field, diagonals, neighbors=8)
        return IsingModel(self.model.field, c)

    def _start(self) -> np.ndarray:
        down = 0 if "zero_one_spins" in self.mistakes else -1
        return np.where(self.model.field > 0, 1, down).astype(np.int8)

    def sample(self, sweeps: int, rng: Seed = None) -> np.ndarray:
        """The spins after `sweeps` sweeps. Dropping rejections does not change a final picture."""
        spins, rng, n = self._start(), np.random.default_rng(rng), self.model.size
        sites, at_once = list_sites(self._believed), "all_at_once" in self.mistakes
        for batch in batches(count("sweeps", sweeps), BATCH // n, "sweep"):
            steps = (batch.stop - batch.start) * (1 if at_once else n)
            _run(spins, sites, self.T, at_once, steps, rng)
        return up_where(spins > 0)

    def records(self, steps: int, rng: Seed = None) -> Iterator[np.ndarray]:
        """The states that the sampler records in `steps` steps, one after another."""
        spins, rng, sites = self._start(), np.random.default_rng(rng), list_sites(self._believed)
        for _ in range(count("steps", steps)):
            before = spins.tobytes()
            _run(spins, sites, self.T, "all_at_once" in self.mistakes, 1, rng)
            if "dropped_rejections" not in self.mistakes or spins.tobytes() != before:
                yield up_where(spins > 0)

    def chain(self) -> MarkovChain:
        """The exact chain from one recorded state to the next, in the order of `all_spins`."""
        n = refuse_above(MOST_SITES, self.model.shape)
        spins = all_spins(self.model.shape) * np.abs(self._start())  # Zeros stay where they start.
        local = self._believed.neighbor_sum(spins) + self.model.field
        flips = _flip_probability(spins, local, self.T).reshape(-1, n)
        k = np.arange(2**n)
        if "all_at_once" in self.mistakes:  # The sites decide independently, so we multiply.
            P = np.ones((2**n, 1))
            for site, flip in enumerate(flips.T):
                was_up = k >> site & 1
                down, up = np.where(was_up, [flip, 1 - flip], [1 - flip, flip])[:, :, None]
                P = np.hstack([P * down, P * up])
        else:
            P = np.diag((1 - flips).mean(axis=1))
            for site, flip in enumerate(flips.T):
                P[k, k ^ 1 << site] = flip / n
        if "dropped_rejections" in self.mistakes:
            P[k, k] = 0
            P[k, k] = ~P.any(axis=1)  # A state that can never be left stays the last record.
        return MarkovChain(P / P.sum(axis=1, keepdims=True))

    def law(self) -> np.ndarray:
        """The share of the records that each configuration gets in an endless run."""
        chain = self.chain()
        if len(chain.recurrent_classes) == 1:
            return chain.stationary_distributions[0].copy()
        endings = chain.absorption_probabilities[state_index(self._start())]
        return endings @ chain.stationary_distributions

    def distance(self) -> float:
        """The total variation distance between `law` and the intended law π_T."""
        return total_variation(self.law(), exact_law(self.model, self.T))


@kernel
def _flip_probability(spin: Any, local: Any, T: float) -> Any:
    """The probability that a visit changes the spin: min(1, exp(−ΔJ/T)), and none for a zero."""
    return np.exp(-np.maximum(2 * spin * local, 0.0) / T) * (spin != 0)


@kernel
def _run(
    grid: np.ndarray, sites: Sites, T: float, at_once: bool, steps: int, rng: np.random.Generator
) -> None:
    (rows, columns), spins = grid.shape, grid.reshape(-1)
    for _ in range(steps if at_once else 0):
        old = spins.copy()
        for i in range(len(spins)):
            u, p = rng.random(), _flip_probability(old[i], local_field(old, i, sites), T)
            spins[i] *= 1 - 2 * (u < p)
    for _ in range(0 if at_once else steps):
        i = int(rng.random() * rows) * columns + int(rng.random() * columns)
        u, p = rng.random(), _flip_probability(spins[i], local_field(spins, i, sites), T)
        spins[i] *= 1 - 2 * (u < p)
