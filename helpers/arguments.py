"""Checks of the arguments that many functions share."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

# What every `rng` argument takes; `numpy.random.default_rng` turns it into a generator.
Seed = int | np.random.Generator | None


def positive(name: str, value: Any) -> float:
    """Return `value` as a float, if it is a finite number above zero."""
    if not (isinstance(value, Real) and 0 < float(value) < np.inf):
        raise ValueError(f"{name} must be a finite number above zero, not {value!r}.")
    return float(value)


def finite(name: str, value: Any) -> float:
    """Return `value` as a float, if it is a finite number."""
    if not (isinstance(value, Real) and np.isfinite(float(value))):
        raise ValueError(f"{name} must be a finite number, not {value!r}.")
    return float(value)


def within(name: str, value: Any, low: float, high: float) -> float:
    """Return `value` as a float, if it lies from `low` to `high`."""
    if not low <= finite(name, value) <= high:
        raise ValueError(f"{name} must lie between {low:g} and {high:g}, not {value!r}.")
    return float(value)


def count(name: str, value: Any, minimum: int = 0) -> int:
    """Return `value` as an int, if it is a whole number of at least `minimum`."""
    if not (isinstance(value, Integral) and int(value) >= minimum):
        raise ValueError(f"{name} must be an integer of at least {minimum}, not {value!r}.")
    return int(value)


def one_of(name: str, value: Any, options: Collection[Any]) -> None:
    """Refuse a `value` that is not among `options`."""
    if not (np.isscalar(value) and value in options):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}.")
