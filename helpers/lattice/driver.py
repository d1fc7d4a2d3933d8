"""Run a sampler of the Ising or the Potts model: sweeps, burn-in, averages and progress.

A step updates one site, and a sweep is as many steps as there are sites.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from helpers.arguments import count, positive
from helpers.lattice.fast.random_bits import draw_keys
from helpers.running import batches

BATCH = 10_000_000  # Steps between two chances to interrupt: 0.1 s for the slower samplers.
HISTORY = 500_000  # The same, when we keep every state: bytes that fit a processor's cache.
OVERHEAD = 100  # Steps that we add for starting a sweep, lest a tiny grid's batches take long.
COLDEST = 1e-38  # Any lower T is treated as this one, whose inverse still fits a float32.


class Sampler:
    """A chain under way. A subclass defines `sweep`, or for speed all of `advance`."""

    state: np.ndarray  # The spins or labels, in whatever layout suits the sampler.
    passes: int  # How many pairs of `keys` a sweep needs. They seed all its random numbers.

    def sweep(self, beta: float, keys: np.ndarray) -> None:
        """Update `state` by one sweep at the inverse temperature β = 1/T."""
        raise NotImplementedError

    def advance(self, betas: np.ndarray, keys: np.ndarray, history: np.ndarray) -> None:
        """Sweep once for each of `betas`. If `history` has rows, each gets a flattened state."""
        for t, beta in enumerate(betas):
            self.sweep(beta, keys[t])
            if len(history):
                history[t] = self.state.ravel()

    def on_grid(self, values: np.ndarray) -> np.ndarray:
        """A copy of `values`, which are laid out like `state`, in the shape of the grid."""
        return values.copy()


def as_temperatures(T: ArrayLike) -> np.ndarray:
    """One temperature, or an array of them, as floats."""
    given = np.asarray(T)
    if given.dtype.kind not in "iuf" or not np.all((given > 0) & np.isfinite(given)):
        raise ValueError(f"T must be a finite number above zero, or an array of them, not {T!r}.")
    return given.astype(float)


def inverse_temperatures(T: ArrayLike, sweeps: int) -> np.ndarray:
    """β = 1/T for each sweep."""
    sweeps = count("sweeps", sweeps)
    if np.ndim(T) == 0:
        T = positive("T", np.asarray(T).item())
    elif np.shape(T) != (sweeps,):
        raise ValueError(f"T must be one number, or one number for each of the {sweeps} sweeps.")
    return np.broadcast_to(1 / np.maximum(as_temperatures(T), COLDEST), sweeps)


def run(
    sampler: Sampler, betas: np.ndarray, rng: np.random.Generator, keep: bool = True
) -> Iterator[tuple[slice, np.ndarray]]:
    """Sweep in batches. Yield each one's sweeps and, with `keep`, the `state` after each."""
    state, steps = sampler.state, HISTORY if keep else BATCH
    for batch in batches(len(betas), steps // (state.size + OVERHEAD), "sweep"):
        some = betas[batch].copy()
        history = np.empty((keep * len(some), state.size), state.dtype)
        sampler.advance(some, draw_keys(rng, len(some), sampler.passes), history)
        yield batch, history.reshape(-1, *state.shape)


def last_state(sampler: Sampler, betas: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Sweep once for each of `betas`, and return the grid."""
    list(run(sampler, betas, rng, keep=False))
    return sampler.on_grid(sampler.state)


def shares(
    sampler: Sampler, betas: np.ndarray, rng: np.random.Generator, burn_in: int, of: Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    """How often each site has each value in `of` after the burn-in, and the last state."""
    kept = len(betas) - count("burn_in", burn_in)
    if kept < 1:
        raise ValueError(f"burn_in ({burn_in}) must be less than sweeps ({len(betas)}).")
    last_state(sampler, betas[:burn_in], rng)
    visits = np.zeros((len(of), *sampler.state.shape), np.min_scalar_type(kept))
    for _, states in run(sampler, betas[burn_in:], rng):
        for total, value in zip(visits, of):
            total += (states == value).view(np.uint8).sum(axis=0, dtype=total.dtype)
    share = np.divide(sampler.on_grid(visits), kept, dtype=np.float32)
    return share, sampler.on_grid(sampler.state)
