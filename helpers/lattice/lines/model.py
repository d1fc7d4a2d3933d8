"""The line process of Geman and Geman (1984): a smooth picture that may break along lines.

We observe g. Unknown are the true picture f and, on every edge e between two neighboring pixels,
a line element l_e of 0 or 1. Their posterior is the Gibbs distribution ∝ exp(−U(f, l)), with

    U(f, l) = Σ_i D(f_i, g_i) + Σ_e [(λ/2)(1 − l_e)(Δ_e f)² + α l_e] + γ Σ_corners V(l).

Δ_e f is the difference across edge e. D is minus the log likelihood: (f − g)²/2σ² for Gaussian
noise, and n (f − g log f) with f > 0 where a camera counted n·g ~ Poisson(n·f) photons. V prices
the figure that four line elements form where they meet. Corners on the picture's rim are free.

Lines are stored in an array of shape (2, H, W). Entry [0, r, c] parts pixel (r, c) from the one to
its right, and [1, r, c] from the one below. The entries that point off the picture are zero.
"""

from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike

from helpers.arguments import within
from helpers.lattice.grid import real_array

# V for each figure, after Geman and Geman. Where no line touches a corner, V = 0.
ENDING, STRAIGHT, TURN, JUNCTION, CROSSING = 2.7, 0.9, 1.8, 1.8, 2.7
TEMPERATURES = (1e-12, 1e6)  # Like the ranges below, what the sweep's float32 arithmetic can bear.


@dataclass(frozen=True, eq=False)
class LineModel:
    """The posterior of a picture and its lines. Give either `noise` or `photons`.

    Attributes:
        observed: g, a 2-D array.
        smoothness: λ, the stiffness of an edge without a line.
        line_cost: α, the price of one line element.
        corner_cost: γ, the weight of the corner potentials.
        noise: σ, the standard deviation of Gaussian noise.
        photons: n, for Poisson noise: the mean count at a pixel of brightness 1.
    """

    observed: np.ndarray = field(repr=False)
    smoothness: float
    line_cost: float
    corner_cost: float = 0.0
    noise: float | None = None
    photons: float | None = None

    def __post_init__(self) -> None:
        g = real_array("The picture", self.observed)  # A read-only copy.
        if g.ndim != 2 or not g.size or np.abs(g).max() > 1e6:
            raise ValueError("The picture must be a 2-D array of gray values within ±1e6.")
        object.__setattr__(self, "observed", g)
        if (self.noise is None) == (self.photons is None):
            raise ValueError("Give either noise (Gaussian) or photons (Poisson), and not both.")
        if self.photons is None:
            within("noise", self.noise, 1e-6, 1e6)
        else:
            within("photons", self.photons, 1e-6, 1e9)
            if g.min() < 0 or g.max() * self.photons > 1e6:
                raise ValueError(
                    "The counts, picture × photons, must lie between 0 and a million. "
                    "Outside that range, treat the noise as Gaussian."
                )
        within("smoothness", self.smoothness, 0, 1e18)
        within("line_cost", self.line_cost, 0, 1e18)
        within("corner_cost", self.corner_cost, 0, 1e18)

    def energy(self, image: ArrayLike, lines: ArrayLike) -> float:
        """U(f, l), for a picture f and lines l of zeros and ones."""
        f, lines, g = np.asarray(image, float), as_lines(lines), self.observed
        if not f.shape == lines.shape[1:] == g.shape:
            raise ValueError(f"The picture needs shape {g.shape}, and the lines {(2, *g.shape)}.")
        if self.noise is not None:
            data = np.sum((f - g) ** 2) / (2 * self.noise**2)
        else:
            data = self.photons * np.sum(f - g * np.log(f)) if f.min() > 0 else np.inf
        stretch = np.sum(differences(f) ** 2, where=~lines)
        return float(data + self.smoothness / 2 * stretch + self.price(lines))

    def price(self, lines: np.ndarray) -> Any:
        """α Σ l + γ Σ V(l): the part of U that depends on the lines alone. Takes a stack too."""
        corners = corner_potentials(lines).sum(axis=(-2, -1))
        return self.line_cost * lines.sum(axis=(-3, -2, -1)) + self.corner_cost * corners


def differences(image: np.ndarray) -> np.ndarray:
    """Δ_e f for every edge, arranged like the lines."""
    return np.stack(
        [np.diff(image, axis=1, append=image[:, -1:]), np.diff(image, axis=0, append=image[-1:])]
    )


def corner_potentials(lines: np.ndarray) -> np.ndarray:
    """V at each of the (H − 1) × (W − 1) inner corners."""
    north, south = lines[..., 0, :-1, :-1], lines[..., 0, 1:, :-1]
    west, east = lines[..., 1, :-1, :-1], lines[..., 1, :-1, 1:]
    arms = north.astype(int) + south + west + east
    by_arms = np.array([0, ENDING, TURN, JUNCTION, CROSSING])[arms]
    return np.where((arms == 2) & (north == south), STRAIGHT, by_arms)


def enclosed_regions(lines: ArrayLike) -> np.ndarray:
    """Label the regions 0, 1, … from the largest down. Within one, no path need cross a line."""
    lines = as_lines(lines)
    # Draw a maze at twice the scale, with pixels at the even places and doors between them.
    maze = np.zeros(2 * np.array(lines.shape[1:]), np.uint8)
    maze[::2, ::2] = 1
    maze[::2, 1::2], maze[1::2, ::2] = ~lines
    labels = cv2.connectedComponents(maze, connectivity=4)[1][::2, ::2].astype(int) - 1
    by_size = np.argsort(-np.bincount(labels.ravel()), kind="stable")
    return np.argsort(by_size)[labels]


def as_lines(lines: ArrayLike) -> np.ndarray:
    """A copy of `lines` as booleans, with the entries that point off the picture cleared."""
    lines = np.asarray(lines)
    if lines.ndim != 3 or len(lines) != 2 or not lines.size or np.any((lines != 0) & (lines != 1)):
        raise ValueError(
            "Lines must be zeros and ones in an array of shape (2, H, W). "
            "Turn probabilities into lines with `lines > 0.5`."
        )
    lines = lines.astype(bool)
    lines[0, :, -1] = lines[1, -1, :] = False
    return lines
