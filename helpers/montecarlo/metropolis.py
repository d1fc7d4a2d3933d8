"""The Metropolis–Hastings sampler, for a target π(x) = f(x) / Z whose Z is unknown.

From x, propose y with probability (or density) K(x, y), and accept it with probability

    min{1, f(y) K(y, x) / (f(x) K(x, y))}.

Otherwise stay at x, which is then counted again. The chain satisfies detailed balance for π. With
a symmetric proposal, K(x, y) = K(y, x), the ratio is just f(y) / f(x). Everything is computed in
logarithms, so a very small f does not underflow.
"""

import itertools
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial
from math import inf
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from helpers.arguments import Seed, count
from helpers.montecarlo.run import BATCH, Run, log_uniforms, real_states, starting_states
from helpers.montecarlo.target import (
    LogDensity,
    LogProposal,
    Proposal,
    check_start,
    check_step_size,
    for_rows,
    log_value,
    log_values,
    proposals_for,
    starts_for,
)
from helpers.montecarlo.warmup import learn_step
from helpers.running import batches


def metropolis(
    log_density: LogDensity,
    start: Any,
    steps: int,
    step_size: ArrayLike = 1.0,
    *,
    warmup: int = 0,
    proposal: Proposal | None = None,
    log_proposal: LogProposal | None = None,
    chains: int | None = None,
    start_per_chain: bool = False,
    vectorized: bool = False,
    rng: Seed = None,
) -> Run:
    """Run a Metropolis–Hastings chain whose stationary distribution is exp(log_density) / Z.

    Args:
        log_density: log f(x), up to a constant; -inf where f is zero. NaN and +inf are errors.
        start: The first state, where f must be positive: a number or an array, or with
            `proposal` any object.
        steps: The number of proposals, and of samples, for each chain.
        step_size: The standard deviation of the default proposal, a Gaussian step: one number,
            or one for each coordinate. The state is then real, even from an integer start.
        warmup: This many steps come first and are not kept. They learn the size and shape of the
            Gaussian step, starting from `step_size`, which then stays fixed. 2,000 suit four
            chains in up to ten dimensions; the need grows as the square of the dimension. With a
            `proposal` of your own they are only burn-in.
        proposal: `proposal(x, rng)` returns a proposed state, in place of the Gaussian step. It
            is taken to be symmetric unless `log_proposal` is given.
        log_proposal: `log_proposal(x, y)` is log K(x, y), for proposing y from x, up to a
            constant. It supplies the Hastings correction.
        chains: Run this many independent chains, along a new first axis of the result.
        start_per_chain: `start` is a list of states, one for each chain.
        vectorized: The three functions take all the chains' states at once, as an array with a
            row for each chain, and return a result for each. Much faster for many chains.
        rng: A seed or a `numpy.random.Generator`.

    Returns:
        A `Run`, with `samples`, `accepted`, `acceptance_rate` and `summary()`.

    Example:
        >>> run = metropolis(lambda x: -x**2 / 2, 0, 10_000, step_size=2.4, chains=4, rng=0)
        >>> run.samples.shape
        (4, 10000)
    """
    steps, warmup = count("steps", steps, 1), count("warmup", warmup)
    starts: Any = starting_states(start, chains, start_per_chain)
    if not callable(log_density):
        raise ValueError("log_density must be a function that returns log f(x).")
    if not all(given is None or callable(given) for given in (proposal, log_proposal)):
        raise ValueError("proposal(x, rng) and log_proposal(x, y) must be functions.")
    if proposal is None:
        if log_proposal is not None:
            raise ValueError("log_proposal needs the proposal that it describes: give both.")
        starts = real_states(starts, " For other states, give a proposal.")
        check_step_size(step_size, starts.shape[1:])
    else:
        starts = starts_for(proposal, starts, vectorized)
    rng = np.random.default_rng(rng)

    root, copy = None, _copy
    if proposal is None:
        if warmup:
            log_f = for_rows(log_density, vectorized)
            starts, root = learn_step(log_f, starts, step_size, warmup, rng)
            warmup = 0
        shape = starts.shape if vectorized else starts.shape[1:]
        proposal = _gaussian_proposal(np.asarray(step_size), root, shape, rng)
        if not shape:  # Python's floats are the quickest, and nobody can change one.
            starts, copy = starts.tolist(), float  # type: ignore[assignment]

    loop = _in_lockstep if vectorized else partial(_one_by_one, copy=copy)
    run = loop(log_density, starts, warmup + steps, proposal, log_proposal, rng)
    kept = np.s_[0 if chains is None else slice(None), warmup:]
    return Run(run.samples[kept], run.accepted[kept], None if root is None else root.T @ root)


def _one_by_one(
    log_density: LogDensity,
    starts: Any,
    steps: int,
    proposal: Proposal,
    log_proposal: LogProposal | None,
    rng: np.random.Generator,
    copy: Callable[[Any], Any],
) -> Run:
    """The textbook loop. The chains take turns, a batch of steps at a time."""
    current = [(x, log_value("log_density", log_density(copy(x)), x)) for x in starts]
    check_start([log_fx for _, log_fx in current], starts)
    paths: list[list[Any]] = [[] for _ in starts]
    accepted = np.zeros((len(starts), steps), dtype=bool)

    for batch in batches(steps, BATCH):
        for chain, path in enumerate(paths):
            x, log_fx = current[chain]
            for step, log_u in enumerate(log_uniforms(batch, (), rng).tolist(), batch.start):
                y = proposal(copy(x), rng)
                log_fy = log_value("log_density", log_density(copy(y)), y)
                log_ratio = log_fy - log_fx
                if log_proposal is not None and log_fy > -inf:
                    forward = log_value("log_proposal", log_proposal(copy(x), copy(y)), (x, y))
                    backward = log_value("log_proposal", log_proposal(copy(y), copy(x)), (y, x))
                    if forward == -inf:
                        raise _impossible_proposal(x, y)
                    log_ratio += backward - forward
                if log_u < log_ratio:
                    x, log_fx = copy(y), log_fy
                    accepted[chain, step] = True
                path.append(x)
            current[chain] = x, log_fx

    try:
        return Run(np.array(paths), accepted)
    except ValueError:  # States of varying length fit only in an array of objects.
        return Run(np.stack([np.fromiter(path, dtype=object) for path in paths]), accepted)


def _in_lockstep(
    log_density: LogDensity,
    starts: Any,
    steps: int,
    proposal: Proposal,
    log_proposal: LogProposal | None,
    rng: np.random.Generator,
) -> Run:
    """The same loop, with a row of x for each chain."""
    x, log_f = np.array(starts), for_rows(log_density, vectorized=True)
    log_fx = log_f(x)
    check_start(log_fx.tolist(), x)
    path, propose = [], proposals_for(proposal, vectorized=True)
    accepted = np.zeros((len(x), steps), dtype=bool)
    column = (len(x),) + (1,) * (x.ndim - 1)

    for batch in batches(steps, BATCH):
        for step, log_u in enumerate(log_uniforms(batch, (len(x),), rng), batch.start):
            y = propose(x, rng)
            log_fy = log_f(y)
            log_ratio = log_fy - log_fx
            if log_proposal is not None:
                # Where f(y) = 0 the move is rejected anyway, and K may not be defined there.
                possible = log_fy > -inf
                forward = log_values("log_proposal", log_proposal(x.copy(), y.copy()), x, possible)
                back = log_values("log_proposal", log_proposal(y.copy(), x.copy()), y, possible)
                if forward.min() == -inf:
                    raise _impossible_proposal(x[forward.argmin()], y[forward.argmin()])
                log_ratio += back - forward
            accepted[:, step] = accept = log_u < log_ratio
            x = np.where(accept.reshape(column), y, x)
            log_fx = np.where(accept, log_fy, log_fx)
            path.append(x)
    return Run(np.stack(path, axis=1), accepted)


def _gaussian_proposal(
    step_size: np.ndarray, root: np.ndarray | None, shape: tuple[int, ...], rng: np.random.Generator
) -> Proposal:
    """y = x + z · step_size, or x + z @ root, for standard normal z, drawn in blocks for speed."""

    def blocks() -> Iterator[Any]:
        while True:
            z = rng.standard_normal((1 + 4096 // int(np.prod(shape)), *shape))
            block = step_size * z if root is None else z.reshape(-1, len(root)) @ root
            yield block.reshape(z.shape) if shape else block.ravel().tolist()

    jumps = itertools.chain.from_iterable(blocks())
    return lambda x, _: x + next(jumps)


def _copy(state: Any) -> Any:
    """A copy that the user's functions are free to change."""
    if isinstance(state, (float, int, str, tuple, np.generic)):
        return state
    return state.copy() if isinstance(state, np.ndarray) else deepcopy(state)


def _impossible_proposal(x: Any, y: Any) -> ValueError:
    return ValueError(
        f"proposal went from {x!r} to {y!r}, which log_proposal(x, y) calls impossible. "
        "Its first argument is the current state, and its second the proposed one."
    )
