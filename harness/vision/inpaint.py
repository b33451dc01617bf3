"""Continue a picture into the pixels that an object never uncovers."""

import numpy as np
from scipy import linalg, ndimage
from scipy.spatial.distance import cdist

from harness.video.mosaic import spread

RING = 3
MOST_RING_POINTS = 300
# Correlation lengths, in pixels, along and across the surroundings' grain, and the share that is noise.
LENGTHS, NOISES = [(4, 4), (10, 10), (25, 25), (15, 5), (60, 3), (200, 1)], [1e-4, 3e-2]


def _matern(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    reach = np.sqrt(5) * cdist(first, second)
    return (1 + reach + reach**2 / 3) * np.exp(-reach)


def _grain(picture: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Unit vectors, as columns (row, column), along and across the edges of the known pixels."""
    whole = known[1:, 1:] & known[:-1, 1:] & known[1:, :-1] & known[:-1, :-1]
    down, right = np.diff(picture, axis=0), np.diff(picture, axis=1)
    slopes = np.stack([(down[:, 1:] + down[:, :-1])[whole].ravel(), (right[1:] + right[:-1])[whole].ravel()])
    return np.linalg.eigh(slopes @ slopes.T)[1]


def _krige(picture: np.ndarray, known: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """Colours of the hole's pixels, by the Gaussian process under which the known ones are likeliest."""
    grain, some = _grain(picture, known), spread(int(known.sum()), MOST_RING_POINTS)
    points, colours = np.argwhere(known)[some] @ grain, picture[known][some].astype(float)
    level = np.median(colours, axis=0)
    fits = []
    for lengths in LENGTHS:
        correlations = _matern(points / lengths, points / lengths)
        for noise in NOISES:
            factor = linalg.cho_factor(correlations + noise * np.eye(len(points)))
            weights = linalg.cho_solve(factor, colours - level)
            misfit = np.log((weights * (colours - level)).sum() + 1e-9) + 2 * np.log(np.diag(factor[0])).mean()
            fits.append((misfit, lengths, weights))
    _, lengths, weights = min(fits, key=lambda fit: fit[0])
    blocks = np.array_split(np.argwhere(hole) @ grain, 1 + hole.sum() // 4096)
    return level + np.concatenate([_matern(block / lengths, points / lengths) @ weights for block in blocks])


def fill(picture: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """The picture (H, W, 3) with its `hidden` pixels filled. A line beside a hole does not bleed into it."""
    if not hidden.any():
        return picture
    filled = picture.copy()
    groups = ndimage.label(ndimage.maximum_filter(hidden, 2 * RING + 1))[0]
    for label, box in enumerate(ndimage.find_objects(groups), 1):
        group = groups[box] == label
        known, hole = group & ~hidden[box], group & hidden[box]
        if known.any():
            around = picture[box][known]
            filled[box][hole] = _krige(picture[box], known, hole).clip(around.min(axis=0), around.max(axis=0))
    return filled
