"""Small operations on pictures and masks that several stages share."""

import cv2
import numpy as np

THINNEST_PART = 0.55  # of the thickest part's width: a string is thinner, and the rest of a body is not


def grey(frame: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)


def middle(values: np.ndarray) -> float:
    """The median of a few values (N,), without most of the overhead of NumPy's."""
    return float(np.sort(values)[len(values) // 2])


def dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The scalar product of colours (..., 3)."""
    products = first * second
    # One product of a matrix and a vector is several times as fast as a sum along so short an axis.
    sums = products.reshape(-1, products.shape[-1]) @ np.ones(products.shape[-1], products.dtype)
    return sums.reshape(products.shape[:-1])


def distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The length of the difference between colours (..., 3)."""
    difference = np.subtract(first, second, dtype=np.float32)
    return np.sqrt(dot(difference, difference))


def grow(masks: np.ndarray, radius: int) -> np.ndarray:
    """Masks (T, H, W) as booleans, widened by `radius` pixels, or narrowed if that is negative."""
    kernel = np.ones((2 * abs(radius) + 1,) * 2, np.uint8)
    operation = cv2.dilate if radius >= 0 else cv2.erode
    return np.array([operation((mask > 0).view(np.uint8), kernel) for mask in masks], bool)


def strongest_part(mask: np.ndarray, strength: np.ndarray) -> np.ndarray:
    """The connected part of a boolean mask (H, W) over which `strength` sums highest, with its holes filled."""
    count, labels = cv2.connectedComponents(mask.view(np.uint8))
    if count == 1:
        return mask
    return without_holes(labels == np.bincount(labels[mask], strength[mask] + 1e-9).argmax())


def without_holes(mask: np.ndarray) -> np.ndarray:
    """A boolean mask (H, W) with every gap filled that it encloses."""
    padded = cv2.copyMakeBorder(mask.view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    outside = 2
    return cv2.floodFill(padded, None, (0, 0), outside)[1][1:-1, 1:-1] != outside


def thick_parts(mask: np.ndarray, thinnest: float = THINNEST_PART) -> np.ndarray:
    """A boolean mask (H, W) without its thin parts, such as a string."""
    padded = cv2.copyMakeBorder(mask.view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    depth = cv2.distanceTransform(padded, cv2.DIST_L2, 3)
    radius = thinnest * depth.max()
    from_core = cv2.distanceTransform((depth <= radius).view(np.uint8), cv2.DIST_L2, 3)
    return mask & (from_core[1:-1, 1:-1] <= radius + 0.5)
