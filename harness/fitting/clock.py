"""Find dropped and repeated frames from a track alone, with no equation of motion.

After a dropped frame an object has gone twice as far as its own speed implies, and after a repeated one nowhere.
A Kalman filter follows the track as a smooth motion, and tries each explanation of each step: a wrong clock, an
impact, or a fault of the tracker. A beam search keeps the likeliest sequences of explanations, so that later
points decide between them. The noise is estimated along the way, so a rough track needs more evidence.

Time is counted in frames here, and lengths are in pixels.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np


class Explanation(NamedTuple):
    """What may happen in one step. `cost` is the negative log of its prior odds, and `shift` the frames it adds.

    The others are sizes, as shares of the track's top speed: a sudden change of velocity, a lasting jump
    of the tracked point, and an error of that point alone.
    """

    cost: float
    shift: int = 0
    kick: float = 0.0
    jump: float = 0.0
    stray: float = 0.0


EXPLANATIONS = (
    Explanation(0),
    # The speed is known only roughly, so a wrong clock comes with a small jump.
    Explanation(3, shift=-1, jump=0.05),
    Explanation(4, shift=1, jump=0.05),
    Explanation(7, shift=2, jump=0.05),
    Explanation(9, shift=3, jump=0.05),
    Explanation(4, kick=1),
    Explanation(5, jump=0.5),
    Explanation(4, stray=0.5),
)
COST, SHIFT, KICK, JUMP, STRAY = np.transpose(EXPLANATIONS)
BEAM = 16
# Two sequences that agree on this many latest steps have about the same future, so only the likelier is kept.
DISTINCT_STEPS = 3
ENDINGS = len(EXPLANATIONS) ** DISTINCT_STEPS
# The noise is estimated from about this many latest coordinates, starts at the first value, and stays over the second.
NOISE_MEMORY, FIRST_NOISE, LEAST_NOISE = 16, 0.3, 0.08
# The change of acceleration in a frame that the smooth motion allows for, as shares of the noise.
ROUGHNESSES = (0.03, 0.5)
# The covariance of position, velocity and acceleration that a frame of unit white jerk adds.
UNIT_JERK = np.array([[1 / 20, 1 / 8, 1 / 6], [1 / 8, 1 / 3, 1 / 2], [1 / 6, 1 / 2, 1]])
# The same for a unit kick at any moment of a frame. A release also changes the acceleration.
UNIT_KICK = np.array([[1 / 3, 1 / 2, 0], [1 / 2, 1, 0], [0, 0, 0.001]])
UNIT_JUMP = np.diag([1.0, 0, 0])
FEWEST_CLOCK_POINTS = 8


@dataclass(frozen=True)
class _Beam:
    """For each of F kinds of smooth motion, B sequences of explanations, likeliest first.

    Each has a `mean` (F, B, 2, 3) and `covariance` (F, B, 2, 3, 3) of position, velocity and acceleration along x and
    y, the `variance` (F, B) of the tracker's noise, its `cost` (F, B) so far, and its `latest` (F, B) steps as one
    number.
    """

    mean: np.ndarray
    covariance: np.ndarray
    variance: np.ndarray
    cost: np.ndarray
    latest: np.ndarray


def _angular_rates(steps: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The rate (2,) at which x and y swing, from jerk = -rate² × velocity. It is about 0 for steady acceleration."""
    velocity = np.diff(positions, axis=0) / steps[:, None]
    jerk, velocity = np.diff(velocity, 2, axis=0) / steps[1:-1, None] ** 2, velocity[1:-1]
    weights = velocity**2 + 1e-9
    squares = np.quantile(-jerk * velocity / weights, 0.5, axis=0, weights=weights, method="inverted_cdf")
    return np.sqrt(squares.clip(0))


def _transitions(steps: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """The matrices (F, 2, E, 3, 3) that carry motions with these angular `rates` (F, 2) over `steps` (E,)."""
    step, rates = steps, rates[..., None]
    angle = step * rates
    sine, cosine = step * np.sinc(angle / np.pi), np.cos(angle)
    versine = (step * np.sinc(angle / (2 * np.pi))) ** 2 / 2
    zero = np.zeros_like(angle)
    rows = [[zero + 1, sine, versine], [zero, cosine, sine], [zero, -(rates**2) * sine, cosine]]
    return np.moveaxis(np.array(rows), (0, 1), (3, 4))


def _carried(states: np.ndarray, carriers: np.ndarray) -> np.ndarray:
    """States (F, B, 2, ...) after each explanation's step, (F, B, E, 2, ...), by carriers (F, 2, n, E × n)."""
    kinds, sequences, _, *shape = states.shape
    moved = states.reshape(kinds, sequences, 2, -1).swapaxes(1, 2) @ carriers
    return np.moveaxis(moved.reshape(kinds, 2, sequences, -1, *shape), 1, 3)


def _likeliest_distinct(cost: np.ndarray, latest: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The costs (F, N) with the less likely of any two alike ruled out, and the indices (F, B) of the best."""
    kinds = np.arange(len(cost))[:, None]
    endings = (kinds * ENDINGS + latest).ravel()
    least = np.full(len(cost) * ENDINGS, np.inf)
    np.minimum.at(least, endings, cost.ravel())
    cost = np.where(cost == least[endings].reshape(cost.shape), cost, np.inf)
    return cost, np.argsort(cost, axis=1)[:, :BEAM]


class _Filter:
    """The search, side by side for F kinds of smooth motion with these angular `rates` (F, 2) and `roughness` (F,).

    The track's top speed is `speed`.
    """

    def __init__(self, rates: np.ndarray, roughness: np.ndarray, speed: float, doubt: float) -> None:
        self.rates, self.roughness, self.speed = rates, roughness, speed
        self.costs = COST + doubt * (SHIFT != 0)
        self.sudden = speed**2 * (np.multiply.outer(KICK**2, UNIT_KICK) + np.multiply.outer(JUMP**2, UNIT_JUMP))
        self._carriers = lru_cache(self._carriers_over)

    def _carriers_over(self, step: float) -> tuple[np.ndarray, np.ndarray]:
        """What `_carried` needs to take means, and to take covariances, over a step."""
        carry = _transitions(step + SHIFT, self.rates)
        for_means = np.einsum("fceij->fcjei", carry).reshape(len(carry), 2, 3, -1)
        return for_means, np.einsum("fceij,fcekl->fcjleik", carry, carry).reshape(len(carry), 2, 9, -1)

    def _start(self, position: np.ndarray) -> _Beam:
        shape = (len(self.rates), 1)
        mean = np.tile(np.c_[position, np.zeros((2, 2))], (*shape, 1, 1))
        covariance = np.tile(np.diag([FIRST_NOISE, self.speed, self.speed / 4]) ** 2, (*shape, 2, 1, 1))
        return _Beam(mean, covariance, np.full(shape, FIRST_NOISE**2), np.zeros(shape), np.zeros(shape, int))

    def _advance(self, beam: _Beam, step: float, position: np.ndarray, may_repeat: bool) -> tuple[_Beam, np.ndarray]:
        """The beam at the next point, and each new sequence's parent in `beam` and its explanation, (2, F, B)."""
        # The leading axes are (kind, sequence, explanation, coordinate).
        mean, covariance = map(_carried, (beam.mean, beam.covariance), self._carriers(step), strict=True)
        jerk = (self.roughness[:, None] ** 2 * beam.variance)[..., None] * np.maximum(step + SHIFT, 0)
        added = jerk * UNIT_JERK[0, 0] + self.sudden[:, 0, 0] + beam.variance[..., None] + (self.speed * STRAY) ** 2
        miss, expected = position - mean[..., 0], covariance[..., 0, 0] + added[..., None]
        surprise = (miss**2 / expected).sum(axis=-1)
        # Student's t rather than a Gaussian, since the noise is only an estimate.
        misfit = (NOISE_MEMORY / 2 + 1) * np.log1p(surprise / NOISE_MEMORY) + np.log(expected).sum(axis=-1) / 2
        cost = beam.cost[..., None] + misfit + np.where((SHIFT >= 0) | may_repeat, self.costs, np.inf)
        latest = (beam.latest[..., None] * len(COST) + np.arange(len(COST))) % ENDINGS

        cost, best = _likeliest_distinct(cost.reshape(len(cost), -1), latest.reshape(len(cost), -1))
        kinds, (parents, explanations) = np.arange(len(cost))[:, None], np.divmod(best, len(COST))
        kept = (kinds, parents, explanations)
        covariance = (
            covariance[kept] + (jerk[kept][..., None, None] * UNIT_JERK + self.sudden[explanations])[:, :, None]
        )
        gain = covariance[..., 0] / expected[kept][..., None]
        growth = (NOISE_MEMORY + surprise[kept]) / (NOISE_MEMORY + 2)
        advanced = _Beam(
            mean=mean[kept] + gain * miss[kept][..., None],
            covariance=covariance - gain[..., None] * covariance[..., None, 0, :],
            variance=np.maximum(beam.variance[kinds, parents] * growth, LEAST_NOISE**2),
            cost=cost[kinds, best],
            latest=latest[kept],
        )
        return advanced, np.array([parents, explanations], np.uint8)

    def explain(self, steps: np.ndarray, positions: np.ndarray, may_repeat: np.ndarray) -> np.ndarray:
        """The index of each step's explanation (T - 1,) in the likeliest sequence of any kind."""
        beam, history = self._start(positions[0]), []
        for step, position, repeatable in zip(steps.round(6), positions[1:], may_repeat, strict=True):
            beam, choices = self._advance(beam, step, position, repeatable)
            history.append(choices)
        kind, sequence, chosen = beam.cost[:, 0].argmin(), 0, []
        for choices in reversed(history):
            sequence, explanation = choices[:, kind, sequence]
            chosen.append(explanation)
        return np.array(chosen[::-1])


def clock_shifts(frame_times: np.ndarray, positions: np.ndarray, may_repeat: np.ndarray, doubt: float) -> np.ndarray:
    """How many frames (T - 1,) each step of a track lasted beyond what `frame_times` (T,) say.

    That is 1 where a frame was dropped, and -1 where one was repeated, which only steps marked in `may_repeat`
    (T - 1,) can be. `positions` (T, 2) are in pixels, and `frame_times` in frames. With no `doubt` the answer
    errs towards finding faults; each shift must gain that much more log-likelihood.
    """
    steps = np.diff(frame_times)
    if len(positions) < FEWEST_CLOCK_POINTS:
        return np.zeros(len(steps), int)
    speeds = np.linalg.norm(np.diff(positions, axis=0), axis=-1) / steps
    top_speed = max(np.quantile(speeds, 0.9), 1.0)
    rates = np.repeat([np.zeros(2), _angular_rates(steps, positions)], len(ROUGHNESSES), axis=0)
    chosen = _Filter(rates, np.tile(ROUGHNESSES, 2), top_speed, doubt).explain(steps, positions, may_repeat)
    return SHIFT[chosen].astype(int)
