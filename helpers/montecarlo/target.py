"""Checks on what the user hands a sampler: the log density, the start and the proposal."""

from collections.abc import Callable
from math import inf
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from helpers.arguments import positive

LogDensity = Callable[[Any], Any]
Proposal = Callable[[Any, np.random.Generator], Any]
LogProposal = Callable[[Any, Any], Any]

TRIALS = 50  # Proposals tried on an integer start, to see whether they mean to keep it whole.


def for_rows(log_density: LogDensity, vectorized: bool) -> Callable[[np.ndarray], np.ndarray]:
    """`log_density` as a checked function of an array with a state in each row."""

    def log_f(x: np.ndarray) -> np.ndarray:
        if vectorized:
            return log_values("log_density", log_density(x.copy()), x)
        states = x.tolist() if x.ndim == 1 else x.copy()
        return np.array([log_value("log_density", log_density(row), row) for row in states])

    return log_f


def proposals_for(proposal: Proposal, vectorized: bool) -> Proposal:
    """`proposal` as a checked function of an array with a state in each row."""

    def propose(x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        y = np.asarray(
            proposal(x.copy(), rng) if vectorized else [proposal(r, rng) for r in x.copy()]
        )
        if y.shape != x.shape:
            wanted, got = (a.shape if vectorized else a.shape[1:] for a in (x, y))
            raise ValueError(f"proposal must return shape {wanted}, not {got}.")
        return y

    return propose


def starts_for(proposal: Proposal, starts: list[Any], vectorized: bool) -> list[Any]:
    """The starts, with arrays of integers turned into floats if `proposal` takes real steps.

    In an array of integers, `x[0] += 0.3` is cut to a whole number without a word, and the chain
    has the wrong law. So we try the proposal on floats, and see whether they stay whole.
    """
    if not (vectorized or isinstance(starts[0], np.ndarray)):
        return starts
    if not any(np.asarray(start).dtype.kind in "iu" for start in starts):
        return starts
    real = [np.array(start, dtype=float) for start in starts]
    x, rng = np.array(real) if vectorized else real[0], np.random.default_rng(0)
    try:
        fractions = any(np.any(np.mod(proposal(x.copy(), rng), 1)) for _ in range(TRIALS))
    except Exception:  # It needs integers, as indices perhaps. A real fault will show in the run.
        return starts
    return real if fractions else starts


def log_value(name: str, value: Any, at: Any) -> float:
    """What the user's function returned, if it is the logarithm of a finite number."""
    if type(value) is float and value < inf:  # The usual case, once in every step.
        return value
    if not isinstance(value, float):
        array = np.asarray(value)
        if array.size != 1 or array.dtype.kind not in "fiu":
            raise ValueError(
                f"{name} must return one real number, but at {at!r} it returned {value!r}. Sum "
                "over the coordinates of a vector; for a list of starts, use start_per_chain=True."
            )
        value = array.item()
    if not value < inf:
        raise ValueError(
            f"{name} returned {'+inf' if value == inf else 'NaN'} at {at!r}. It must return a "
            "finite number, or -inf where the density is zero."
        )
    return float(value)


def log_values(name: str, values: Any, at: np.ndarray, used: Any = None) -> np.ndarray:
    """`log_value` for all chains at once. Entries that are not `used` become zero."""
    values = np.array(values)
    if values.shape != (len(at),) or values.dtype.kind not in "fiu":
        raise ValueError(
            f"With vectorized=True, {name} must return a real number for each of the {len(at)} "
            f"chains, not {values.dtype} of shape {values.shape}. Sum with axis=-1."
        )
    values = values.astype(float, copy=False) if used is None else np.where(used, values, 0.0)
    worst = values.argmax()  # The first NaN, if there is one.
    log_value(name, values[worst], at[worst])
    return values


def check_start(log_densities: list[float], starts: Any) -> None:
    if -inf in log_densities:
        raise ValueError(
            f"The density is zero at the start, {starts[log_densities.index(-inf)]!r}. Start where "
            "log_density is finite. If f underflows there, work out its logarithm by hand."
        )


def check_step_size(step_size: ArrayLike, shape: tuple[int, ...]) -> None:
    if np.shape(step_size) not in ((), shape):
        raise ValueError(f"step_size must be one number, or have the state's shape, {shape}.")
    for size in np.ravel(step_size).tolist():
        positive("step_size", size)
