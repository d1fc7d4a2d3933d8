"""Sites, neighbors, bonds and boundaries: what the models share.

Sites are numbered row by row. A bond is stored with the site where it starts.
"""

import dataclasses
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from helpers.arguments import one_of
from helpers.chains.markov import read_only

# The bonds that start at a site: right and down, and with eight neighbors two diagonals.
OFFSETS = ((0, 1), (1, 0), (1, 1), (1, -1))
LARGEST = 1e30  # Fields and couplings beyond this would overflow the fast sweep's float32.


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Grid:
    """A field on the sites and a coupling on the bonds. `IsingModel` describes both."""

    field: np.ndarray
    coupling: Any = 1.0  # A number or an array, which becomes an array.
    neighbors: int = 4
    shape: tuple[int, int] = dataclasses.field(init=False)
    size: int = dataclasses.field(init=False)
    offsets: tuple[tuple[int, int], ...] = dataclasses.field(init=False)
    periodic = False

    def _settle(self, field: np.ndarray) -> None:
        """Replace what was given by checked copies, once the model has checked its `field`."""
        one_of("neighbors", self.neighbors, (4, 8))
        shape, offsets = field.shape[-2:], OFFSETS[: int(self.neighbors) // 2]
        c, per_bond = real_array("coupling", self.coupling), (len(offsets), *shape)
        if c.shape not in ((), per_bond):
            raise ValueError(
                f"coupling must be one number or have shape {per_bond}, not {c.shape}."
            )
        vars(self).update(field=field, coupling=c, neighbors=2 * len(offsets), offsets=offsets)
        vars(self).update(shape=shape, size=shape[0] * shape[1], periodic=bool(self.periodic))

    @cached_property
    def couplings(self) -> np.ndarray:
        """c for every bond, of shape (neighbors // 2, H, W), with zeros where there is no bond."""
        rows, columns = self.shape
        couplings = np.full((len(self.offsets), rows, columns), self.coupling)
        for c, (down, right) in zip(couplings, self.offsets):
            if not self.periodic:
                c[rows - down :] = 0
                if right:
                    c[:, -1 if right > 0 else 0] = 0
            elif down % rows == 0 and right % columns == 0:
                c[:] = 0
        return read_only(couplings)

    def couplings_by_site(self) -> np.ndarray:
        """A row of c_ij for each site: the bonds that start there, then those that end there."""
        ending = [np.roll(c, offset, (0, 1)) for c, offset in zip(self.couplings, self.offsets)]
        return np.stack([*self.couplings, *ending], axis=-1).reshape(self.size, -1)

    def partners(self, values: np.ndarray) -> list[np.ndarray]:
        """For each direction of `couplings`, the `values` at the far end of every site's bond."""
        return [np.roll(values, (-down, -right), (-2, -1)) for down, right in self.offsets]

    def neighbor_sum(self, values: np.ndarray) -> np.ndarray:
        """Σ_j c_ij v_j at every site i, for `values` v of shape (..., H, W)."""
        total = np.zeros(values.shape)
        for c, partner, offset in zip(self.couplings, self.partners(values), self.offsets):
            total += c * partner  # The bond that starts at i,
            total += np.roll(c * values, offset, (-2, -1))  # and the one that ends there.
        return total

    def bonds(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The bonds as three arrays i, j and c_ij, with sites numbered row by row."""
        sites = np.arange(self.size).reshape(self.shape)
        present = self.couplings != 0
        i = np.broadcast_to(sites, present.shape)[present]
        return i, np.stack(self.partners(sites))[present], self.couplings[present]


def colors(grid: Grid) -> np.ndarray:
    """Each site's color: a checkerboard for four neighbors, and four colors for eight."""
    rows, columns = np.indices(grid.shape, sparse=True)
    return (rows * (grid.neighbors // 4) + columns) % (grid.neighbors // 2)


def can_color(grid: Grid) -> bool:
    """Whether sites of one color are never neighbors, even across the seams of a torus."""
    rows, columns = grid.shape
    return not grid.periodic or (rows % 2 == 0 and columns % (grid.neighbors // 2) == 0)


def check_model(model: object, kind: type) -> None:
    """Refuse anything that is not of this `kind`, such as the bare field."""
    if not isinstance(model, kind):
        raise ValueError(f"model must be made with {kind.__name__}(field).")


def real_array(name: str, values: ArrayLike) -> np.ndarray:
    """A read-only copy of `values` as floats. A large picture's float32 stays float32."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}.")
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries: give them a value with .filled(0).")
    array = array.astype(np.float32 if array.dtype == np.float32 else float, order="C")
    if not -LARGEST <= array.min(initial=0) <= array.max(initial=0) <= LARGEST:
        raise ValueError(f"{name} must be finite and within ±{LARGEST:g}: replace any NaN or inf.")
    return read_only(array)
