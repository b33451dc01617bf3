"""Mattes: the share of each pixel that an object covers.

A pixel on the outline is a blend of the object's colour nearby and of the background, which a shadow may dim.
"""

from collections.abc import Iterable

import cv2
import numpy as np
from scipy import ndimage

from harness.vision.images import dot, grow

NEARBY = 1.0  # pixels, the standard deviation within which paint and shadow are taken to be alike
SENSOR_NOISE = 3.0  # grey levels
SHADING_ERROR = 0.25  # of the object's colour: a curved surface darkens quickly towards its outline
SHADOW_ERROR = 0.3  # of a shadow's depth: the shadow is only seen beside the outline, not under it
MASK_ERROR = 0.5  # of a pixel's area: what a mask alone says about a pixel on its edge
PAINT_SAMPLES = 5000  # pixels, enough for the spread of an object's colours
MARGIN = 4  # pixels around a mask, which hold the outline and the background beside it


def _at(pictures: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """The channels (C, N) of pictures (T, H, W, C) at flat indices (N,). Long rows are the quickest to compute with."""
    return np.ascontiguousarray(pictures.reshape(-1, pictures.shape[-1]).take(pixels, axis=0).T)


def _nearby_sum(pictures: Iterable[np.ndarray], pixels: np.ndarray) -> np.ndarray:
    """The Gaussian-weighted sums (C, N) of pictures (H, W, ·) around some pixels, given as flat indices (N,)."""
    blurred = [cv2.GaussianBlur(one, (0, 0), NEARBY, borderType=cv2.BORDER_CONSTANT) for one in pictures]
    return _at(np.array([np.atleast_3d(one) for one in blurred]), pixels)


def _nearby_mean(
    weighted: Iterable[np.ndarray], weights: np.ndarray, pixels: np.ndarray, usual: np.ndarray
) -> np.ndarray:
    """The mean (C, N) around pixels of values that are already `weighted`, or `usual` (C,) far from any weight."""
    sums, total = _nearby_sum(weighted, pixels), _nearby_sum(weights.astype(np.float32), pixels)
    return (sums + 1e-4 * usual[:, None]) / (total + 1e-4)


def _solve(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """The solutions (3, N) of symmetric systems (3, 3, N) by Cramer's rule, which for so many beats LAPACK."""
    first, second, third = matrices
    adjugate = np.array([np.cross(*rows, axis=0) for rows in ((second, third), (third, first), (first, second))])
    return (adjugate * vectors).sum(axis=1) / (first * adjugate[0]).sum(axis=0)


def sample_paint(frames: np.ndarray, inside: np.ndarray, edge: np.ndarray) -> np.ndarray:
    """Colours (3, N) of the pixels (T, H, W) `inside` an object or, if it has none, of those on its `edge`."""
    painted = np.flatnonzero(inside if inside.any() else edge)
    return _at(frames, painted[:: 1 + len(painted) // PAINT_SAMPLES])


def unmix(
    frames: np.ndarray,
    backgrounds: np.ndarray,
    inside: np.ndarray,
    edge: np.ndarray,
    outside: np.ndarray,
    expected: np.ndarray,
    paint: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The object's share (N,) of the `edge` pixels (T, H, W), between those `inside` and `outside`, and its precision.

    Frames and backgrounds are floats (T, H, W, 3). The `expected` shares (N,) only weigh the errors. This is
    generalised least squares, so a share rests on the mix of colours that shading, shadow and the object's `paint`
    (3, ·) disturb least.
    """
    pixels = np.flatnonzero(edge)
    cut_outs = map(cv2.copyTo, frames, inside.view(np.uint8), strict=True)
    colour = _nearby_mean(cut_outs, inside, pixels, np.median(paint, axis=1))
    brightness, overlap = (dot(pictures, backgrounds) + SENSOR_NOISE**2 for pictures in (backgrounds, frames))
    usual = brightness.mean()
    dimming = _nearby_mean(outside * overlap / usual, outside * brightness / usual, pixels, np.ones(1))
    lit = _at(backgrounds, pixels)
    behind = dimming * lit

    shading = SHADING_ERROR * expected * colour
    shadow = SHADOW_ERROR * (1 - expected) * (lit - behind)
    covariance = np.cov(paint, bias=True)[..., None] * expected**2 + SENSOR_NOISE**2 * np.eye(3)[..., None]
    covariance += shading[:, None] * shading + shadow[:, None] * shadow
    weighted = _solve(covariance, colour - behind)
    precision = (weighted * (colour - behind)).sum(axis=0) + 1e-6
    return (weighted * (_at(frames, pixels) - behind)).sum(axis=0) / precision, precision


def _windows(masks: np.ndarray) -> tuple[np.ndarray, ...]:
    """An index that cuts one box of a common size around each mask (T, H, W)."""
    spans = []
    for used in (masks.max(axis=2), masks.max(axis=1)):
        first, stop = used.argmax(axis=1), used.shape[1] - used[:, ::-1].argmax(axis=1)
        length = min((stop - first)[used.any(axis=1)].max() + 2 * MARGIN, used.shape[1])
        spans.append(np.clip(first - MARGIN, 0, used.shape[1] - length)[:, None] + np.arange(length))
    return np.arange(len(masks))[:, None, None], spans[0][:, :, None], spans[1][:, None]


def matte(frames: np.ndarray, masks: np.ndarray, background: np.ndarray) -> np.ndarray:
    """An object's share of each pixel (T, H, W), from its boolean masks. The background may differ by frame."""
    shares = np.zeros(masks.shape, np.float32)
    if not masks.any():
        return shares
    windows = _windows(masks)
    backgrounds = np.broadcast_to(background, frames.shape)[windows].astype(np.float32)
    frames, masks = frames[windows].astype(np.float32), masks[windows]
    inside, outside = grow(masks, -1), ~grow(masks, 1)
    # An outline may pass through the pixels along the picture's edge.
    inside[:, [0, -1]] = inside[:, :, [0, -1]] = False
    if not inside.any():
        # An object too thin to have an inside is purest where it differs most from the background.
        contrast = masks * dot(frames - backgrounds, frames - backgrounds)
        inside = masks & (contrast >= np.quantile(contrast[masks], 0.75))
    found, edge = masks.astype(np.float32), ~inside & ~outside
    expected = ndimage.uniform_filter(found, (1, 3, 3))[edge]
    measured, precision = unmix(
        frames, backgrounds, inside, edge, outside, expected, sample_paint(frames, inside, edge)
    )
    found[edge] = np.where(precision > MASK_ERROR**-2, measured.clip(0, 1), found[edge])
    shares[windows] = found
    return shares


def mattes(frames: np.ndarray, masks: np.ndarray, background: np.ndarray, objects: int) -> np.ndarray:
    """Each object's share of each pixel, (T, K, H, W), from masks (T, H, W) in which k marks object k."""
    if objects == 1:
        return matte(frames, masks > 0, background)[:, None]
    each = [matte(frames, masks == k, background) * np.isin(masks, (0, k)) for k in range(1, objects + 1)]
    return np.stack(each, axis=1)
