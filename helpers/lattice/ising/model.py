"""The Ising model: spins ξ_i = ±1 on a grid, with the energy

    J(ξ) = −Σ_⟨ij⟩ c_ij ξ_i ξ_j − Σ_i h_i ξ_i,

in which each bond ⟨ij⟩ counts once. At temperature T its law is π_T(ξ) ∝ exp(−J(ξ)/T).
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from helpers.arguments import one_of
from helpers.lattice.grid import Grid, real_array


@dataclass(frozen=True, eq=False, repr=False)
class IsingModel(Grid):
    """An Ising model on a grid with the shape of `field`.

    It cannot be changed. `dataclasses.replace(model, coupling=2)` makes a changed copy.

    Args:
        field: h, a 2-D array. Positive values favor +1.
        coupling: c, one number or an array of shape (neighbors // 2, H, W), whose entry [k, r, c]
            joins site (r, c) to the site right of it (k = 0), below it (1), below and right (2)
            or below and left (3). Entries that point off an open grid are ignored.
        neighbors: 4 or 8.
        periodic: whether the grid wraps around into a torus. Across a side of length two, sites
            are then joined twice. No site is its own neighbor.
    """

    periodic: bool = False

    def __post_init__(self) -> None:
        one_of("periodic", self.periodic, (False, True))
        field = real_array("field", self.field)
        if field.ndim != 2 or field.size == 0:
            raise ValueError(
                f"field must be a 2-D array with at least one site, not of shape {field.shape}. "
                "For no field, pass np.zeros((rows, columns))."
            )
        self._settle(field)

    def __repr__(self) -> str:
        boundary = "periodic" if self.periodic else "open"
        rows, columns = self.shape
        return f"<IsingModel: {rows}×{columns}, {self.neighbors} neighbors, {boundary} boundary>"

    def energy(self, spins: ArrayLike) -> Any:
        """J(ξ) of one configuration, or an array of them for a stack of shape (..., H, W)."""
        spins = self.as_spins(spins, stack=True)
        weights = [self.field, *self.couplings]
        terms = [spins, *(spins * partner for partner in self.partners(spins))]
        total = sum(np.einsum("...ij,ij", x, w, dtype=float) for x, w in zip(terms, weights))
        return -total if spins.ndim > 2 else 0.0 - float(total)

    def local_field(self, spins: ArrayLike) -> np.ndarray:
        """L_i = Σ_j c_ij ξ_j + h_i at every site, for one configuration or a stack of them."""
        return self.neighbor_sum(self.as_spins(spins, stack=True)) + self.field

    def as_spins(self, spins: ArrayLike, stack: bool = False) -> np.ndarray:
        """A copy of `spins` as int8, if they fit this grid and are all ±1."""
        spins = np.asarray(spins)
        if (spins.shape[-2:] if stack else spins.shape) != self.shape:
            raise ValueError(f"The spins have shape {spins.shape}, but the field has {self.shape}.")
        if spins.dtype.kind not in "iuf" or not np.all(np.abs(spins) == 1):
            raise ValueError(
                "Spins must be the numbers −1 and +1. "
                "Turn a mask, or zeros and ones, into spins with np.where(mask, 1, -1)."
            )
        return spins.astype(np.int8, order="C")


def up_where(mask: np.ndarray) -> np.ndarray:
    """Spins that are +1 where `mask` is true, and −1 elsewhere."""
    return 2 * mask.astype(np.int8) - 1
