"""The Potts model: labels x_i in 1, …, K on a grid, with the energy

    J(x) = −Σ_⟨ij⟩ c_ij [x_i = x_j] − Σ_i h_i(x_i),

where [·] is 1 if true and 0 if not. Given the other labels, site i takes label k with probability
proportional to exp(L_i(k) / T), where L_i(k) = h_i(k) + Σ_j c_ij [x_j = k].

Two labels are an Ising model in disguise, since [ξ_i = ξ_j] = (1 + ξ_i ξ_j) / 2.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from helpers.arguments import positive
from helpers.compiled import kernel
from helpers.lattice.driver import inverse_temperatures
from helpers.lattice.fast.arithmetic import exp
from helpers.lattice.grid import Grid, real_array
from helpers.lattice.ising.model import IsingModel

MOST_LABELS = 255  # Labels are stored as uint8.


@dataclass(frozen=True, eq=False, repr=False)
class PottsModel(Grid):
    """A Potts model on an open grid. Like an `IsingModel`, it cannot be changed.

    Args:
        field: h, of shape (K, H, W). `field[k - 1]` says how much each site favors label k.
        coupling: c, one number or one for each bond, as in `IsingModel`.
        neighbors: 4 or 8.
    """

    def __post_init__(self) -> None:
        field = real_array("field", self.field)
        if field.ndim != 3 or not 2 <= len(field) <= MOST_LABELS or field.size == 0:
            raise ValueError(
                f"field must have shape (K, H, W), with 2 to {MOST_LABELS} labels K and at least "
                f"one site, not {field.shape}."
            )
        self._settle(field)

    def __repr__(self) -> str:
        K, rows, columns = self.field.shape
        return f"<PottsModel: {rows}×{columns}, {K} labels, {self.neighbors} neighbors>"

    def energy(self, labels: ArrayLike) -> float:
        """J(x) of one labeling."""
        labels = self.as_labels(labels)
        agree = np.stack(self.partners(labels)) == labels
        own_field = np.take_along_axis(self.field, labels[None] - 1, axis=0)
        return -float(self.couplings[agree].sum(dtype=float) + own_field.sum(dtype=float))

    def local_field(self, labels: ArrayLike) -> np.ndarray:
        """L_i(k) = h_i(k) + Σ_j c_ij [x_j = k], in an array of shape (K, H, W)."""
        every_label = np.arange(1, len(self.field) + 1)[:, None, None]
        return self.field + self.neighbor_sum(self.as_labels(labels) == every_label)

    def as_ising(self) -> IsingModel:
        """The Ising model with the same law, in which +1 stands for label 1 and −1 for label 2."""
        if len(self.field) != 2:
            raise ValueError(f"An Ising model has two labels, and this has {len(self.field)}.")
        coupling = self.couplings if self.coupling.ndim else self.coupling
        return IsingModel((self.field[0] - self.field[1]) / 2, coupling / 2, self.neighbors)

    def as_labels(self, labels: ArrayLike) -> np.ndarray:
        """A copy of `labels` as uint8, if they fit this grid and all lie in 1, …, K."""
        labels, K = np.asarray(labels), len(self.field)
        if labels.shape != self.shape:
            raise ValueError(f"The labels have shape {labels.shape}, but the grid {self.shape}.")
        if labels.dtype.kind not in "iu" or labels.min() < 1 or labels.max() > K:
            raise ValueError(f"Labels must be integers from 1 to {K}.")
        return labels.astype(np.uint8, order="C")


@kernel
def weight(local: Any, largest: Any, beta: float) -> Any:
    """exp(L / T), divided by that of the site's largest L so that it cannot overflow."""
    return exp(beta * (local - largest))


def conditional(model: PottsModel, labels: ArrayLike, T: float) -> np.ndarray:
    """Pr(x_i = k | the other labels) for every k and i, in an array of shape (K, H, W)."""
    (beta,) = inverse_temperatures(positive("T", T), 1)
    local = model.local_field(labels)
    weights = weight(local, local.max(axis=0), beta)
    return weights / weights.sum(axis=0)
