"""The greatest flow through a grid, by the method of Boykov and Kolmogorov (2004).

One forest of sites grows from the source and one from the sink, along pipes that still have room.
Where they touch there is a path, and we send all that it can carry. A full pipe leaves an orphan,
which looks for a new parent in its forest or else leaves it. So no search starts from scratch.
"""

import numpy as np

from helpers.compiled import kernel
from helpers.lattice.fast.arithmetic import u64
from helpers.lattice.fast.neighbors import list_sites
from helpers.lattice.grid import Grid

ROOT, ORPHAN = -1, -2  # Otherwise a site's `parent` is the direction in which its parent lies.
VISITS = 100_000  # Between two chances to interrupt: a few hundredths of a second on a photo.


def source_side(model: Grid) -> np.ndarray:
    """Whether the source can still reach each site, once the greatest flow runs."""
    (supply, _, edges, steps), n = list_sites(model), model.size
    room = model.couplings_by_site().astype(float, copy=False).ravel()
    forest = np.sign(supply).astype(np.int8)  # +1 for the source's, −1 for the sink's, 0 for none.
    parent, waiting = np.full(n, ROOT, np.int8), np.ones(n, bool)
    state = (supply, room, forest, parent, waiting, np.arange(n), np.zeros(n, int))
    done, queued = 0, n
    while done < queued:
        done, queued = _search(state, edges, steps, done, queued)
    return forest.reshape(model.shape) > 0


@kernel
def _search(state: tuple, edges: np.ndarray, steps: np.ndarray, done: int, queued: int) -> tuple:
    """Work through the `queue`, a ring of the sites from which a forest might grow."""
    supply, room, forest, parent, waiting, queue, orphans = state
    n, degree, half = len(supply), steps.shape[1], steps.shape[1] // 2

    def neighbor(i: int, k: int) -> int:  # Seen from there, i lies in direction k ^ half.
        return i + steps[edges[u64(i)], u64(k)]

    def pipe(i: int, k: int, way: int) -> np.uint64:  # To neighbor k, or if way < 0 from it.
        j = i + steps[edges[u64(i)], u64(k)]
        return u64(i * degree + k if way > 0 else j * degree + (k ^ half))

    def wake(i: int, queued: int) -> int:
        asleep, waiting[i] = not waiting[i], True
        if asleep:
            queue[queued % n] = i
        return queued + asleep

    for _ in range(VISITS):
        if done == queued:
            break
        i, touch = queue[done % n], -1
        side = forest[i]
        for k in range(degree if side else 0):  # Grow.
            j = neighbor(i, k)
            if forest[j] != side and room[pipe(i, k, side)] > 0:
                if forest[j]:
                    touch = k
                    break
                forest[j], parent[j] = side, k ^ half
                queued = wake(j, queued)
        if touch < 0:
            waiting[i], done = False, done + 1
            continue

        ends, amount = (i, neighbor(i, touch)), room[pipe(i, touch, side)]
        for j in ends:  # Find the narrowest pipe on the way to each root.
            while parent[j] != ROOT:
                amount = min(amount, room[pipe(j, parent[j], -forest[j])])
                j = neighbor(j, parent[j])
            amount = min(amount, abs(supply[j]))
        room[pipe(i, touch, side)] -= amount
        room[pipe(i, touch, -side)] += amount
        adopted = lost = 0
        for j in ends:
            while parent[j] != ROOT:
                k = parent[j]
                room[pipe(j, k, -forest[j])] -= amount
                room[pipe(j, k, forest[j])] += amount
                if room[pipe(j, k, -forest[j])] == 0:
                    parent[j], orphans[lost], lost = ORPHAN, j, lost + 1
                j = neighbor(j, k)
            supply[j] -= forest[j] * amount
            if supply[j] == 0:
                parent[j], orphans[lost], lost = ORPHAN, j, lost + 1

        while adopted < lost:  # Give each orphan the neighbor that is nearest to a root.
            i, adopted = orphans[adopted % n], adopted + 1
            side, best, least = forest[i], ORPHAN, n
            for k in range(degree):
                j = neighbor(i, k)
                if forest[j] != side or room[pipe(i, k, -side)] == 0:
                    continue
                above, climb = j, 0
                while parent[above] >= 0:
                    above, climb = neighbor(above, parent[above]), climb + 1
                if parent[above] == ROOT and climb < least:
                    best, least = k, climb
            if best != ORPHAN:
                parent[i] = best
                continue
            forest[i] = 0
            for k in range(degree):  # Its children are orphans now, and others may grow into it.
                j = neighbor(i, k)
                if forest[j] == side and room[pipe(i, k, -side)] > 0:
                    queued = wake(j, queued)
                if forest[j] == side and parent[j] == k ^ half:
                    parent[j], orphans[lost % n], lost = ORPHAN, j, lost + 1
    return done, queued
