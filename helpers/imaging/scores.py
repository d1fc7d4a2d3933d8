"""How close a result is to the truth."""

import numpy as np
from numpy.typing import ArrayLike

from helpers.imaging.arrays import is_labels, to_mask, to_unit


def iou(mask: ArrayLike, truth: ArrayLike) -> float:
    """Intersection over union, |A ∩ B| / |A ∪ B|: 1 for equal masks, 0 for disjoint ones.

    A mask may hold booleans, spins, probabilities or the levels 0 to 255, and is inside where it
    is past halfway. Of labels, choose one: `iou(labels == 1, truth)`.
    """
    a, b = map(to_mask, _pair(mask, truth))
    union = np.count_nonzero(a | b)
    return float(np.count_nonzero(a & b) / union) if union else 1.0


def pixel_error(mask: ArrayLike, truth: ArrayLike) -> float:
    """The fraction of pixels on which two masks (see `iou`), or two arrays of labels, disagree."""
    pair = _pair(mask, truth)
    labeled = [is_labels(array) for array in pair]
    # An array of ones is a mask beside a mask, and labels beside labels.
    if any(labeled) and all(yes or np.all(array == 1) for yes, array in zip(labeled, pair)):
        return float(np.count_nonzero(pair[0] != pair[1]) / pair[0].size)
    return float(np.count_nonzero(to_mask(pair[0]) != to_mask(pair[1])) / pair[0].size)


def psnr(image: ArrayLike, truth: ArrayLike) -> float:
    """Peak signal-to-noise ratio in decibels, −10 log₁₀(mean squared error), where white is 1.

    A `uint8` picture is divided by 255 first. Higher is better, and equal pictures score infinity.
    """
    image, truth = map(to_unit, _pair(image, truth))
    error = np.mean(np.subtract(image, truth, dtype=np.float64) ** 2)
    return float(-10 * np.log10(error)) if error else np.inf


def _pair(result: ArrayLike, truth: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Both as arrays, which must match pixel for pixel: broadcasting would hide a mistake."""
    if np.ma.is_masked(result) or np.ma.is_masked(truth):
        raise ValueError("A score cannot skip masked pixels. Pass result[known] and truth[known].")
    result, truth = np.asarray(result), np.asarray(truth)
    if result.shape != truth.shape or not result.size:
        raise ValueError(
            f"A score needs two pictures of the same shape, with at least one pixel, "
            f"not {result.shape} and {truth.shape}."
        )
    return result, truth
