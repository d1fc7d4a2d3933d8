"""A Gibbs distribution on a few sites, computed exactly by listing every configuration.

A clique C is a set of sites, and its potential V_C is a function of the values at those sites.
The energy is J(ξ) = Σ_C V_C(ξ), and the law is

    π(ξ) = exp(−J(ξ)/T) / Z,    Z = Σ_ξ exp(−J(ξ)/T).

Two sites are neighbors if they share a clique. Marginals and conditionals are found here by summing
π, with no use of the Markov property, so they can serve to test it.
"""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from helpers.arguments import count, finite, positive
from helpers.chains.markov import read_only

MOST_STATES = 2**20  # Their energies take 8 MB.

Potentials = Mapping[tuple[int, ...], Callable[..., float]]


def boltzmann(energies: np.ndarray, T: float) -> np.ndarray:
    """exp(−J/T) / Z. Measuring J from its least value keeps Z from overflowing."""
    with np.errstate(over="ignore"):  # At a tiny T the exponent may be −inf, which is right.
        weights = np.exp(-(energies - energies.min()) / T)
    return weights / weights.sum()


@dataclass(frozen=True, eq=False, repr=False)
class GibbsDistribution:
    """The Gibbs distribution with the given clique potentials, for at most 2^20 configurations.

    Args:
        potentials: maps each clique, a tuple of site numbers, to its potential, a function with
            one argument per site. The sites are 0, 1, … up to the largest number that appears.
        T: the temperature.
        values: the values that a site can take.

    `states` has one configuration in each row, and `energies` and `probabilities` have one entry
    for each. For spins, they come in the order of `all_spins`.

    >>> pair = GibbsDistribution({(0, 1): lambda a, b: -a * b})
    >>> pair.conditional(0, given={1: +1}).round(3)
    array([0.119, 0.881])
    """

    potentials: Potentials
    T: float = 1.0
    values: tuple[float, ...] = (-1, 1)
    size: int = field(init=False)
    energies: np.ndarray = field(init=False)
    probabilities: np.ndarray = field(init=False)
    cliques: list[tuple[int, ...]] = field(init=False)

    def __post_init__(self) -> None:
        potentials = self.potentials
        vars(self).update(T=positive("T", self.T), values=tuple(self.values))
        if len({finite("Each value", v) for v in self.values}) < max(len(self.values), 2):
            raise ValueError(f"values must be two or more different numbers, not {self.values}.")
        _check_cliques(potentials)
        n, k = 1 + max(map(max, potentials)), len(self.values)
        vars(self).update(potentials=dict(potentials), cliques=list(potentials), size=n)
        if n > 20 or k**n > MOST_STATES:
            raise ValueError(
                f"{n} sites with {k} values each have {k}^{n} configurations, too many to list. "
                "The limit is 2^20, which is 20 spins."
            )
        energy = np.zeros(n * [k])  # Axis i runs through the values of site i.
        for clique, V in potentials.items():
            name = f"The potential of {clique}"
            cases = itertools.product(self.values, repeat=len(clique))
            table = [finite(name, V(*x)) for x in cases]
            in_order = np.reshape(table, len(clique) * [k]).transpose(np.argsort(clique))
            energy += in_order.reshape([k if i in clique else 1 for i in range(n)])
        vars(self).update(energies=read_only(energy.flatten(order="F")))
        vars(self).update(probabilities=read_only(boltzmann(self.energies, self.T)))

    def __repr__(self) -> str:
        return f"<GibbsDistribution: {self.size} sites, {len(self.cliques)} cliques, T={self.T:g}>"

    @cached_property
    def states(self) -> np.ndarray:
        """Every configuration, one in each row. Site 0 changes fastest."""
        grids = np.meshgrid(*self.size * [self.values], indexing="ij", copy=False)
        return read_only(np.stack([grid.ravel(order="F") for grid in grids], axis=1))

    @property
    def log_Z(self) -> float:
        """The logarithm of Z, which stays finite where Z itself would overflow."""
        return float(-self.energies.min() / self.T - np.log(self.probabilities.max()))

    @property
    def Z(self) -> float:
        """The partition function."""
        return float(np.exp(self.log_Z))

    def neighbors(self, site: int) -> list[int]:
        """The other sites that share a clique with `site`."""
        self._check_site(site)
        return sorted({j for clique in self.cliques if site in clique for j in clique} - {site})

    def marginal(self, site: int) -> np.ndarray:
        """Pr(ξ_site = v), for each v in `values`."""
        return self.conditional(site, given={})

    def conditional(self, site: int, given: Mapping[int, float]) -> np.ndarray:
        """Pr(ξ_site = v | ξ_j = given[j] for the sites j in `given`), for each v in `values`.

        `given` may hold any of the other sites. Those that it leaves out are summed over.
        """
        self._check_site(site)
        if not isinstance(given, Mapping) or site in given:
            raise ValueError(f"given must be a dict from sites other than {site} to their values.")
        agreeing = self.size * [slice(None)]
        for j, value in given.items():
            self._check_site(j)
            if value not in self.values:
                raise ValueError(f"Site {j} cannot be {value}: the values are {self.values}.")
            agreeing[j] = slice(self.values.index(value), self.values.index(value) + 1)
        energy = self.energies.reshape(self.size * [len(self.values)], order="F")
        law = boltzmann(energy[tuple(agreeing)], self.T)
        return law.sum(axis=tuple(j for j in range(self.size) if j != site))

    def _check_site(self, site: int) -> None:
        if count("A site", site) >= self.size:
            raise ValueError(f"There is no site {site}: the sites are 0 to {self.size - 1}.")


def _check_cliques(potentials: Potentials) -> None:
    if not (isinstance(potentials, Mapping) and potentials):
        raise ValueError("potentials must be a dict such as {(0, 1): lambda a, b: -a * b}.")
    for clique, V in potentials.items():
        if not (isinstance(clique, tuple) and 0 < len(clique) == len(set(clique))):
            raise ValueError(
                f"A clique must be a tuple of different sites, like (0,) or (0, 1), not {clique!r}."
            )
        for site in clique:
            count("A site", site)
        if not callable(V):
            raise ValueError(f"The potential of {clique} must be a function, not {V!r}.")
