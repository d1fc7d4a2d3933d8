"""The exact posterior of a tiny line process with Gaussian noise.

With the lines fixed, U is a quadratic in f, with the matrix A = I/σ² + λ Σ_e (1 − l_e) d_e d_eᵀ,
where d_e·f = Δ_e f. So f is Gaussian, with mean m = A⁻¹g/σ² and covariance T·A⁻¹, and integrating
it out leaves

    Pr(l | g) ∝ exp(−U(m, l)/T) / √det A.

The determinant matters: a line frees the pixels beside it, which gives f more room.
"""

from typing import NamedTuple

import numpy as np

from helpers.arguments import within
from helpers.lattice.cliques import boltzmann
from helpers.lattice.lines.model import TEMPERATURES, LineModel, as_lines, differences

MOST_EDGES = 12


class LinePosterior(NamedTuple):
    """Exact answers. `map_image` and `map_lines` together minimize U."""

    mean: np.ndarray
    variance: np.ndarray
    lines: np.ndarray
    map_image: np.ndarray
    map_lines: np.ndarray


def exact_line_posterior(model: LineModel, T: float = 1.0) -> LinePosterior:
    """E[f], Var[f], Pr(l_e = 1) and the MAP, by listing every state of the lines.

    The picture may have at most 12 edges, as 3×3 pixels do, and the noise must be Gaussian.
    """
    T, g = within("T", T, *TEMPERATURES), model.observed
    edges = 2 * g.size - sum(g.shape)
    if model.noise is None or edges > MOST_EDGES:
        raise ValueError(f"This needs Gaussian noise, and at most {MOST_EDGES} edges (3×3 pixels).")
    is_edge = as_lines(np.ones((2, *g.shape)))
    cut = np.arange(2**edges)[:, None] >> np.arange(edges) & 1
    lines = np.zeros((len(cut), *is_edge.shape), bool)
    lines[:, is_edge] = cut

    d = np.array([differences(pixel)[is_edge] for pixel in np.eye(g.size).reshape(-1, *g.shape)])
    ties = np.einsum("ie,se,je->sij", d, 1 - cut, d)
    precision = np.eye(g.size) / model.noise**2 + model.smoothness * ties
    covariance = np.linalg.inv(precision)
    m = covariance @ g.ravel() / model.noise**2
    energy = (
        np.sum((m - g.ravel()) ** 2, axis=1) / (2 * model.noise**2)
        + model.smoothness / 2 * np.sum((1 - cut) * (m @ d) ** 2, axis=1)
        + model.price(lines)
    )
    p = boltzmann(energy / T + np.linalg.slogdet(precision)[1] / 2, 1)

    mean, best = p @ m, energy.argmin()
    variance = p @ (T * np.diagonal(covariance, axis1=1, axis2=2) + (m - mean) ** 2)
    return LinePosterior(
        mean.reshape(g.shape),
        variance.reshape(g.shape),
        np.tensordot(p, lines, 1),
        m[best].reshape(g.shape),
        lines[best],
    )
