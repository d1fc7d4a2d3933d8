"""Closed forms for the square Ising lattice with four neighbors, unit coupling and no field.

Onsager (1944) found the energy of the infinite lattice, Yang (1952) its magnetization, and Kaufman
(1949) the partition function of a finite torus. Below, β = 1/T. Every function takes one
temperature or an array of them, and all but log Z are per site.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from helpers.arguments import count
from helpers.lattice.driver import as_temperatures

CRITICAL_T = 2 / math.log(1 + math.sqrt(2))  # About 2.269, where sinh 2β = 1.

FROZEN = 0.1  # Below this T nothing changes in double precision, and sinh 2β would overflow.
LARGEST_SIZE = 100_000


def onsager_energy(T: ArrayLike) -> Any:
    """The mean energy per site of the infinite lattice, −coth 2β · (1 + (2/π) q K(k)).

    Here q = 2 tanh² 2β − 1, and K is the complete elliptic integral of modulus k = √(1 − q²).
    """
    from scipy.special import ellipkm1  # Imported here to keep `import helpers` quick.

    beta = _beta(T)
    q = 2 * np.tanh(2 * beta) ** 2 - 1
    K = ellipkm1(np.maximum(q**2, 1e-300))  # K is infinite at CRITICAL_T, but q K tends to zero.
    energy = -(1 + 2 / np.pi * q * K) / np.tanh(2 * beta)
    # When very hot, the bracket is lost to rounding, and the first term of its series is better.
    return np.where(beta < 1e-4, -2 * beta, energy)[()]


def yang_magnetization(T: ArrayLike) -> Any:
    """|m| of the infinite lattice: (1 − sinh⁻⁴ 2β)^(1/8) below `CRITICAL_T`, zero above."""
    beta = _beta(T)
    s = np.where(beta > 1 / CRITICAL_T, np.maximum(np.sinh(2 * beta), 1), 1)
    return (1 - s**-4) ** (1 / 8)


def kaufman_energy(size: int, T: ArrayLike) -> Any:
    """The exact mean energy per site of a `size` × `size` torus, −(d log Z / dβ) / size².

    `size` may be from 2 to 100,000.
    """
    size, beta = _size(size), _beta(T)
    # f(β + iε) ≈ f(β) + iε f′(β), so the imaginary part is a derivative that needs no subtraction.
    epsilon = 1e-20
    slopes = [_log_z(size, b + 1j * epsilon).imag / epsilon for b in beta.flat]
    return -np.reshape(slopes, beta.shape) / size**2


def kaufman_log_partition(size: int, T: ArrayLike) -> Any:
    """The exact log Z of a whole `size` × `size` torus. `size` may be from 2 to 100,000."""
    size, beta = _size(size), _beta(T)
    log_z = np.reshape([_log_z(size, complex(b)).real for b in beta.flat], beta.shape)
    # Below FROZEN only the two ground states count, and each has the energy −2 size².
    return log_z + 2 * size**2 * (1 / np.asarray(T, float) - beta)


def _log_z(n: int, beta: complex) -> complex:
    """log Z of the n × n torus. With s = sinh 2β and cosh γ_k = s + 1/s − cos(πk/n),

        Z = ½ (2s)^(n²/2) Σ [Π 2 cosh(n γ_k / 2) + Π 2 sinh(n γ_k / 2)].

    The sum has two terms: in one the products run over the odd k below 2n, in the other over the
    even k. Above the critical temperature, γ_0 counts as negative.
    """
    s = np.sinh(2 * beta)
    a = 1 + s**2 - s * np.cos(np.pi * np.arange(2 * n) / n)
    growth = a + np.sqrt((a - s) * (a + s))  # s exp |γ_k|
    sign = 1 if s.real > 1 else -1
    growth[0] = a[0] + sign * (s - 1) * np.cosh(2 * beta)  # The same root, but smooth at s = 1.

    # Take exp(n |γ_k| / 2) out of each factor, so that the products cannot overflow.
    decay = np.exp(n * np.log(s / growth))
    odd, even = decay[1::2], decay[::2]
    log_odd, log_even = (n / 2 * np.log(2 * growth[first::2]).sum() for first in (1, 0))
    odd_term = np.prod(1 + odd) + np.prod(1 - odd)
    even_term = np.prod(1 + even) + sign * np.prod(1 - even)
    return log_odd + np.log((odd_term + np.exp(log_even - log_odd) * even_term) / 2)


def _size(size: int) -> int:
    if count("size", size, 2) > LARGEST_SIZE:
        raise ValueError(f"size must be at most {LARGEST_SIZE:,}. Beyond that, use onsager_energy.")
    return int(size)


def _beta(T: ArrayLike) -> np.ndarray:
    return 1 / np.maximum(as_temperatures(T), FROZEN)
