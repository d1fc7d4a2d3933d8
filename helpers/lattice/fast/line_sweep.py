"""The fast sweep of the line process: all the line elements, then all the pixels.

Pixels of one checkerboard color share no edge. Line elements of one direction and one color share
no corner. So a sweep is six passes, and within a pass the variables are independent given the
rest. The arrays are laid out by color as in `layout`, so that the compiler can vectorize them.
Each pass over the pixels is followed by Metropolis moves that shift boundaries.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from helpers.compiled import kernel
from helpers.lattice.fast.arithmetic import exp, f32, log, u64
from helpers.lattice.fast.layout import Layout
from helpers.lattice.fast.random_bits import draw_keys, normal, uniform
from helpers.lattice.ising.model import IsingModel
from helpers.lattice.lines.model import LineModel
from helpers.lattice.lines.rules import (
    corner_change,
    gaussian_pixel,
    line_probability,
    poisson_proposal,
    poisson_rise,
)
from helpers.running import batches

HALF = f32(0.5)
OVERSHOOT = f32(0.8)  # The w of `gaussian_pixel`. It cuts a lone pixel's τ to (1 − w)/(1 + w).


class Chain(NamedTuple):
    """The state and the model, for compiled code. Each picture is packed, and then flattened."""

    f: np.ndarray
    lines: np.ndarray  # Two pictures: the elements to the right of each pixel, and those below.
    g: np.ndarray
    inside: np.ndarray  # 1 for a pixel, and 0 for the border.
    sites: int  # of one color
    width: int
    weight: np.float32  # 1/σ², or for Poisson noise the photons.
    poisson: bool
    line_cost: np.float32
    corner_cost: np.float32
    scratch: np.ndarray


@kernel
def _place(packed: np.ndarray, cell: int) -> int:
    """Where `cell` is kept. There follow `cell` + 2, `cell` + 4, …, which have its color."""
    return cell % 2 * (len(packed) // 2) + cell // 2


@kernel
def _from(packed: np.ndarray, cell: int) -> np.ndarray:
    return packed[_place(packed, cell) :]


@kernel
def _update_lines(
    chain: Chain, k: int, first: int, beta: float, smoothness: float, keys: np.ndarray
) -> None:
    """Draw the elements that part cell i from i + `across`. Each has a corner at both ends."""
    f, inside, lines, crosswise = chain.f, chain.inside, chain.lines[k], chain.lines[1 - k]
    across, along = (1, chain.width) if k == 0 else (chain.width, 1)
    line, here, there = _from(lines, first), _from(f, first), _from(f, first + across)
    has_here, has_there = _from(inside, first), _from(inside, first + across)
    front, back = first + along, first - along
    has_front, has_back = _from(inside, front), _from(inside, back)
    ahead, behind = _from(lines, front), _from(lines, back)
    front_left, front_right = _from(crosswise, first), _from(crosswise, first + across)
    back_left, back_right = _from(crosswise, back), _from(crosswise, back + across)
    key0, key1, price, p = keys[0], keys[1], chain.scratch[0], chain.scratch[1]
    for i in range(chain.sites):
        corners = f32(has_front[i]) * corner_change(ahead[i], front_left[i], front_right[i])
        corners += f32(has_back[i]) * corner_change(behind[i], back_left[i], back_right[i])
        price[i] = chain.line_cost + chain.corner_cost * corners
    for i in range(chain.sites):
        p[i] = line_probability(there[i] - here[i], smoothness, price[i], beta)
    for i in range(chain.sites):
        line[i] = (uniform(i, key0, key1) < p[i]) & has_here[i] & has_there[i]


@kernel
def _update_pixels(chain: Chain, first: int, T: float, smoothness: float, keys: np.ndarray) -> None:
    """Draw the pixels of one color."""
    f, lines, inside, sites, weight = chain.f, chain.lines, chain.inside, chain.sites, chain.weight
    value, seen, has = _from(f, first), _from(chain.g, first), _from(inside, first)
    e, w, s, n = first + 1, first - 1, first + chain.width, first - chain.width
    f_e, f_w, f_s, f_n = _from(f, e), _from(f, w), _from(f, s), _from(f, n)
    has_e, has_w = _from(inside, e), _from(inside, w)
    has_s, has_n = _from(inside, s), _from(inside, n)
    cut_e, cut_w = _from(lines[0], first), _from(lines[0], w)
    cut_s, cut_n = _from(lines[1], first), _from(lines[1], n)
    stiffness, pull, z = chain.scratch[0], chain.scratch[1], chain.scratch[2]
    key = (keys[0], keys[1], keys[2], keys[3])
    for i in range(sites):
        tie_e, tie_w = f32(has_e[i] > cut_e[i]), f32(has_w[i] > cut_w[i])
        tie_s, tie_n = f32(has_s[i] > cut_s[i]), f32(has_n[i] > cut_n[i])
        stiffness[i] = smoothness * (tie_e + tie_w + tie_s + tie_n)
        pull[i] = smoothness * (tie_e * f_e[i] + tie_w * f_w[i] + tie_s * f_s[i] + tie_n * f_n[i])
    for i in range(sites):
        z[i] = normal(i, key)
    if chain.poisson:
        proposed = chain.scratch[3]
        for i in range(sites):
            proposed[i] = poisson_proposal(
                value[i], seen[i], weight, stiffness[i], pull[i], T, z[i], OVERSHOOT
            )
        for i in range(sites):
            old, new = value[i], proposed[i]
            rise = poisson_rise(old, new, seen[i], weight, stiffness[i], pull[i])
            accept = (new > f32(0)) & (uniform(sites + i, key[0], key[1]) < exp(-rise / T))
            value[i] = new if has[i] & accept else old
    else:
        for i in range(sites):
            old = value[i]
            new = gaussian_pixel(old, seen[i], weight, stiffness[i], pull[i], T, z[i], OVERSHOOT)
            value[i] = new if has[i] else old


@kernel
def _corner(a: int, b: int, beyond_a: int, beyond_b: int) -> float:
    """The change in V when the elements a and b, which meet at a right angle, both flip."""
    first = corner_change(beyond_a, b, beyond_b)
    second = corner_change(beyond_b, a == 0, beyond_a)
    return (-first if a else first) + (-second if b else second)


@kernel
def _spring(cut: int, neighbor: float, old: float, new: float) -> np.float32:
    """The change in (1 − l)(Δf)² on one edge, when l flips and the pixel moves from old to new."""
    return f32(cut) * (new - neighbor) ** 2 - f32(1 - cut) * (old - neighbor) ** 2


@kernel
def _shift_boundaries(
    chain: Chain, first: int, T: float, smoothness: float, keys: np.ndarray
) -> None:
    """Offer the pixels of one color, except those on the rim, a move that shifts a boundary.

    Gibbs updates hardly ever move one: a pixel stays near the neighbors it is tied to, and the
    lines stay where the steps are. So we propose that a pixel with two lines around it change
    sides. Its four line elements flip, and its value moves by the difference between the means of
    its new and its old ties. Doing that twice restores everything, so the proposal is symmetric.
    """
    f, g, inside, sites, width = chain.f, chain.g, chain.inside, chain.sites, chain.width
    right, down = chain.lines[0], chain.lines[1]
    here, east, west = _place(f, first), _place(f, first + 1), _place(f, first - 1)
    south, north = _place(f, first + width), _place(f, first - width)
    north_east, south_west = _place(f, first + 1 - width), _place(f, first - 1 + width)
    weight, poisson, corner_cost = chain.weight, chain.poisson, chain.corner_cost
    # A branch on random lines is slow. So we list the pixels with two lines first, which no move of
    # this color can alter, and we look the corners up in a table.
    has_two, movable, found = np.empty(sites, np.uint8), np.empty(sites, np.intp), 0
    for t in range(sites):
        i, e, w = u64(here + t), u64(east + t), u64(west + t)
        s, n = u64(south + t), u64(north + t)
        two = np.uint8(right[i] + right[w] + down[i] + down[n]) == 2
        has_two[t] = two & inside[e] & inside[w] & inside[s] & inside[n]
    for t in range(sites):
        movable[u64(found)] = t
        found += has_two[t]
    corner = np.empty((2, 2, 2, 2), f32)
    for a, b, beyond_a, beyond_b in np.ndindex(2, 2, 2, 2):
        corner[a, b, beyond_a, beyond_b] = _corner(a, b, beyond_a, beyond_b)

    for t in movable[:found]:
        i, e, w = u64(here + t), u64(east + t), u64(west + t)
        s, n = u64(south + t), u64(north + t)
        cut_e, cut_w, cut_s, cut_n = right[i], right[w], down[i], down[n]
        # The mean of the two neighbors that are cut off, less the mean of the two that are tied.
        shift = (f32(cut_e) - HALF) * f[e] + (f32(cut_w) - HALF) * f[w]
        shift += (f32(cut_s) - HALF) * f[s] + (f32(cut_n) - HALF) * f[n]
        old, new = f[i], f[i] + shift
        if poisson and new <= 0:
            continue
        data = shift - g[i] * log(new / old) if poisson else shift * (HALF * (new + old) - g[i])
        stretch = _spring(cut_e, f[e], old, new) + _spring(cut_w, f[w], old, new)
        stretch += _spring(cut_s, f[s], old, new) + _spring(cut_n, f[n], old, new)
        ne, sw, nw = u64(north_east + t), u64(south_west + t), u64(north_east + t - 1)
        corners = (
            corner[cut_e, cut_s, right[s], down[e]]
            + corner[cut_e, cut_n, right[n], down[ne]]
            + corner[cut_w, cut_s, right[sw], down[w]]
            + corner[cut_w, cut_n, right[nw], down[nw]]
        )
        rise = weight * data + HALF * smoothness * stretch + corner_cost * corners
        if uniform(t, keys[0], keys[1]) < exp(-rise / T):
            f[i] = new
            right[i], right[w], down[i], down[n] = 1 - cut_e, 1 - cut_w, 1 - cut_s, 1 - cut_n


@kernel
def _sweeps(chain: Chain, schedule: np.ndarray, keys: np.ndarray, sums: tuple) -> None:
    """One sweep for each row (T, λ) of `schedule`. It adds to those `sums` that are not empty."""
    f_sum, lines_sum, misfit_sum = sums
    f, lines = chain.f, chain.lines.reshape(-1)
    first = len(f) // 2 - chain.sites  # The first pixel's cell comes after each color's margin.
    for t in range(len(schedule)):
        T, smoothness = schedule[t, 0], schedule[t, 1]
        for k, color in np.ndindex(2, 2):
            _update_lines(chain, k, first + color, f32(1) / T, smoothness, keys[t, k, color])
        for color in range(2):
            _update_pixels(chain, first + color, T, smoothness, keys[t, 2, color])
            _shift_boundaries(chain, first + color, T, smoothness, keys[t, 3, color])
        for i in range(len(f_sum)):
            f_sum[i] += f[i]
        for i in range(len(lines_sum)):
            lines_sum[i] += lines[i]
        for i in range(len(misfit_sum)):
            misfit_sum[i] += (f[i] - chain.g[i]) ** 2


class LineSampler:
    """One chain, started at the observed picture with no lines."""

    def __init__(self, model: LineModel, rng: np.random.Generator) -> None:
        g, self._rng = model.observed, rng
        self._layout = layout = Layout(IsingModel(g))
        if model.photons is None:
            start, weight = g, 1 / model.noise**2  # type: ignore[operator]
        else:  # A brightness of zero is impossible, so start half a photon above the count.
            start, weight = g + 0.5 / model.photons, model.photons
        f, g = layout.pack(start, f32).ravel(), layout.pack(g, f32).ravel()
        lines, sites = np.zeros((2, f.size), np.uint8), layout.length - 2 * layout.margin
        inside = layout.pack(np.ones(start.shape, bool), np.uint8).ravel()
        terms = f32(weight), model.photons is not None, f32(model.line_cost), f32(model.corner_cost)
        scratch = np.empty((4, sites), f32)
        self._chain = Chain(f, lines, g, inside, sites, layout.width, *terms, scratch)

    def advance(self, T: ArrayLike, smoothness: ArrayLike) -> tuple[np.ndarray, ...]:
        """Sweep once for each T and λ, either of which may be a single number. Return f and l."""
        self._run(T, smoothness, np.zeros(0), np.zeros(0, np.int32), np.zeros(0, f32))
        return self._on_grid(self._chain.f), self._on_grid(self._chain.lines.view(bool))

    def average(self, T: np.ndarray, smoothness: float, misfit: bool = False) -> tuple:
        """Sweep once for each T. Return the means of f and l, or with `misfit` f and (f − g)²."""
        size = self._chain.f.size
        f_sum, lines_sum = np.zeros(size), np.zeros(0 if misfit else 2 * size, np.int32)
        misfit_sum = np.zeros(size if misfit else 0, f32)
        self._run(T, smoothness, f_sum, lines_sum, misfit_sum)
        second = np.divide(misfit_sum if misfit else lines_sum, len(T), dtype=f32)
        return self._on_grid((f_sum / len(T)).astype(f32)), self._on_grid(second)

    def _run(self, T: ArrayLike, smoothness: ArrayLike, *sums: np.ndarray) -> None:
        schedule = np.column_stack(np.broadcast_arrays(T, smoothness)).astype(f32)
        for batch in batches(len(schedule), 20_000_000 // (self._chain.f.size + 100), "sweep"):
            keys = draw_keys(self._rng, batch.stop - batch.start, 4, 2, 2).reshape(-1, 4, 2, 4)
            _sweeps(self._chain, schedule[batch], keys, sums)

    def _on_grid(self, values: np.ndarray) -> np.ndarray:
        """A copy in the picture's shape, or for lines in the shape (2, H, W)."""
        grids = self._layout.unpack(values.reshape(-1, 2, self._layout.length))
        return grids[0] if len(grids) == 1 else grids
