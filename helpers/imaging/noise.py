"""How noisy is a picture? After the method of Ponomarenko and others (2007).

Write a small block of pixels as a sum of cosine waves. That is a rotation, so independent Gaussian
noise gives every wave an independent amplitude of variance σ². The scene puts most of its own
power into the slow waves, so the fast waves of the plainest blocks measure σ. Half the waves tell
which blocks those are. The other half, being independent of them, are not biased by that choice.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike
from scipy.fft import dctn

from helpers.imaging.arrays import to_gray

BLOCK = 8  # The side of a block, as in their method.
# The rest were tuned on photos with added noise. We look at one block in SPARSITY, within these
# limits, and measure in at least FEWEST_BLOCKS.
SPARSITY, BLOCKS_SEEN = 8, (3072, 16384)
FEWEST_BLOCKS = 100
PLAIN = 1.6  # Blocks that are within this factor of the plainest few count as plain too.
CHANCE, ROUGH = 1.1, 1.6  # Middle or slow waves this much stronger than fast ones mean texture.
MOST_CLIPPED = 1 / 16  # Clipping this share of Gaussian noise lowers its spread by 5%.
LEAST_NOISE = 1e-6  # Callers divide by σ.


def estimate_noise(image: ArrayLike, cautious: bool = False) -> float:
    """σ of a picture's Gaussian noise, on the picture's own scale. It is at least 1e-6.

    Blank, clipped and missing (NaN or masked) areas are left out. If the noise varies, this is σ
    where it is low. It must be independent from pixel to pixel: after JPEG compression or
    enlarging, little of it is found. Fine grain that covers the whole picture reads high.

    Args:
        cautious: whether to err low where even the plainest blocks are rough. There the estimate
            can be twice too high, and a denoiser that believed it would do harm.
    """
    blocks = _blocks(to_gray(image, gaps=True))
    if not blocks.size or blocks[0].size < 4:
        return LEAST_NOISE
    power = _plain_power(blocks)
    # A median over waves ignores a regular pattern, which is strong in just a few.
    n = len(power)
    slow, middle, fast = map(
        np.median, (power[: n // 2], power[n // 2 : -n // 4], power[-n // 6 :])
    )
    if not fast:
        return LEAST_NOISE
    # Noise has the same power at every speed. If the power is still falling, these blocks hold
    # texture too, and we follow the fall one step further.
    variance = fast / max(middle / fast / CHANCE, 1)
    if cautious:  # The finest grain hardly falls at all, and shows only in the slow waves.
        variance /= max(slow / fast / ROUGH, 1) ** 2
    return max(float(np.sqrt(variance)), LEAST_NOISE)


def _plain_power(blocks: np.ndarray) -> np.ndarray:
    """Each wave's mean square in the plainest blocks, from slow to fast, without the constant."""
    at_an_end = (blocks == blocks.min()) | (blocks == blocks.max())
    usable = (at_an_end.mean(axis=(1, 2)) <= MOST_CLIPPED) & ~_partly_blank(blocks)
    if usable.sum() >= FEWEST_BLOCKS:  # If not, the picture is a drawing, or clipped all over.
        blocks = blocks[usable]

    by_speed = np.argsort(np.indices(blocks.shape[1:]).sum(axis=0).ravel(), kind="stable")[1:]
    power = dctn(blocks, axes=(1, 2), norm="ortho").reshape(len(blocks), -1)[:, by_speed] ** 2
    means = np.empty(power.shape[1])
    for half in (0, 1):  # Every second wave chooses the blocks, and the others are measured there.
        roughness = power[:, half::2].sum(axis=1)
        least = np.sort(roughness)[:FEWEST_BLOCKS]
        plain = roughness <= max(PLAIN * least[len(least) // 10], least[-1])
        means[1 - half :: 2] = power[plain, 1 - half :: 2].mean(axis=0)
    return means


def _blocks(g: np.ndarray) -> np.ndarray:
    """A stack of blocks without gaps, which may overlap, from all over the picture."""
    every = sliding_window_view(g, np.minimum(g.shape, BLOCK).tolist())
    places = every.shape[0] * every.shape[1]
    # A regular grid could fall in step with a pattern. The fixed seed makes the answer repeatable.
    wanted = min(places, np.clip(places // SPARSITY, *BLOCKS_SEEN))
    chosen = np.random.default_rng(0).choice(places, wanted, replace=False)
    blocks = every[np.unravel_index(chosen, every.shape[:2])].astype(float)
    return blocks[~np.isnan(blocks).any(axis=(1, 2))]


def _partly_blank(blocks: np.ndarray) -> np.ndarray:
    """Whether each block holds 3 × 3 equal pixels, which noise hardly ever leaves."""
    middle = blocks[:, :, 1:-1]
    in_a_row = (middle == blocks[:, :, :-2]) & (middle == blocks[:, :, 2:])
    stacked = (middle[:, 1:-1] == middle[:, :-2]) & (middle[:, 1:-1] == middle[:, 2:])
    return (stacked & in_a_row[:, :-2] & in_a_row[:, 1:-1] & in_a_row[:, 2:]).any(axis=(1, 2))
