"""The example chains of the course."""

import numpy as np

from helpers.arguments import count, one_of, within
from helpers.chains.markov import MarkovChain

MAX_STATES = 10_000  # The matrix of a chain this large takes 800 MB.


def _size(name: str, value: int, minimum: int, maximum: int = MAX_STATES) -> int:
    if count(name, value, minimum) > maximum:
        raise ValueError(f"{name} must be at most {maximum:,} for P to fit in memory, not {value}.")
    return int(value)


def drunks_walk(n: int = 4, right: float = 0.5, walls: str = "hold") -> MarkovChain:
    """A walk on the positions 0, …, n − 1 that steps right with probability `right`, or else left.

    `walls` says what happens at the two ends. With "hold", a step into the wall leaves the walker
    where he is. With "reflect", he always steps back inward. With "absorb", he stays for good.
    """
    n, right = _size("n", n, 2), within("right", right, 0, 1)
    one_of("walls", walls, ("hold", "reflect", "absorb"))
    P = right * np.eye(n, k=1) + (1 - right) * np.eye(n, k=-1)
    if walls == "hold":
        P[0, 0], P[-1, -1] = 1 - right, right
    elif walls == "reflect":
        P[0, 1] = P[-1, -2] = 1
    else:
        P[0, 1] = P[-1, -2] = 0
        P[0, 0] = P[-1, -1] = 1
    return MarkovChain(P)


def land_of_oz() -> MarkovChain:
    """The weather in Kemeny, Snell and Thompson's Land of Oz: never two nice days in a row."""
    P = [[0.5, 0.25, 0.25], [0.5, 0, 0.5], [0.25, 0.25, 0.5]]
    return MarkovChain(P, names=["rain", "nice", "snow"])


def ring_walk(n: int, clockwise: float = 0.5, stay: float = 0.0) -> MarkovChain:
    """A walk around a ring of n states, whose stationary distribution is uniform.

    The walker rests with probability `stay`. If he moves, he goes from i to i + 1 with probability
    `clockwise`, or else to i − 1. On three or more states, it is reversible only without a drift.
    """
    here = np.eye(_size("n", n, 2))
    clockwise, stay = within("clockwise", clockwise, 0, 1), within("stay", stay, 0, 1)
    move = clockwise * np.roll(here, 1, axis=1) + (1 - clockwise) * np.roll(here, -1, axis=1)
    return MarkovChain(stay * here + (1 - stay) * move)


def two_rooms(door: float, room: int = 4) -> MarkovChain:
    """A chain with a bottleneck: two rooms of `room` positions each, joined by a door.

    It is the fair walk between holding walls, except that a step through the door in the middle
    succeeds only with probability `door`. Otherwise the walker stays put. The stationary
    distribution is uniform however narrow the door is, as long as it is open.
    """
    door, room = within("door", door, 0, 1), _size("room", room, 1, MAX_STATES // 2)
    P = drunks_walk(2 * room).P.copy()
    for here, there in (room - 1, room), (room, room - 1):
        P[here, there] = door / 2
        P[here, here] += (1 - door) / 2
    return MarkovChain(P)
