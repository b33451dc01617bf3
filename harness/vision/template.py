"""Locate an object of any shape by its own picture, which shadows and backgrounds hardly bias.

A placement (2, 3) is the affine map from offsets about the object's centre to the pixel indices of a patch.
"""

from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
from scipy import fft, ndimage

from harness.support.threads import in_threads
from harness.video.mosaic import spread
from harness.vision.images import dot, strongest_part, thick_parts
from harness.vision.patches import Patches, pixel_centres
from harness.vision.shadows import object_change

VIEWS = 24  # frames, whose median is the template
SMOOTHING = 0.8  # pixels: with less, interpolation pulls a match towards whole pixels
FINE = 4  # cells of the silhouette to a pixel
FAINTEST_OBJECT = 6.0  # grey levels
SILHOUETTE_LEVEL = 0.3  # of the object's usual contrast: under a half, so that its shaded side is kept
BORDER = 3  # pixels around the silhouette, which hold its blurred edge
WORST_MATCH = 8.0  # times the usual cost: such a match is something else, unless the background is far worse still
BATCH = 32  # patches, which are matched together and still fit the processor's cache
STEPS = 4  # of Gauss-Newton, which converges in three from within a pixel


def views_at(pictures: np.ndarray, placements: np.ndarray, half: np.ndarray) -> np.ndarray:
    """The pictures (T, h, w, ·) out to `half` (x, y) pixels from the object's centre, in the object's own frame."""
    corners = placements.copy()
    corners[:, :, 2] -= placements[:, :, :2] @ half
    options = {"flags": cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, "borderMode": cv2.BORDER_REPLICATE}
    size = (2 * half + 1).tolist()
    return np.array([cv2.warpAffine(*pair, size, **options) for pair in zip(pictures, corners, strict=True)])


def _moved(placements: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The placements, moved by offsets (T, 2) in the object's own frame."""
    return np.dstack([placements[:, :, :2], placements[:, :, 2:] + placements[:, :, :2] @ offsets[..., None]])


def _silhouette(change: np.ndarray) -> np.ndarray | None:
    """The object near the middle of a picture of its usual change."""
    fine = cv2.resize(change, None, fx=FINE, fy=FINE, interpolation=cv2.INTER_LINEAR)
    from_middle = pixel_centres(np.array(fine.shape[::-1])) / fine.shape[::-1] - 0.5
    central = fine * np.exp(-12 * dot(from_middle, from_middle))
    contrast = fine.flat[central.argmax()]
    for _ in range(2):
        if contrast < FAINTEST_OBJECT:
            return None
        silhouette = thick_parts(strongest_part(fine > SILHOUETTE_LEVEL * contrast, central))
        contrast = np.median(fine[silhouette])
    return silhouette


class Template:
    """The median `picture` of an object, and the `weights` (h, w) of its own pixels in a search.

    It is learned from `views` (N, h, w, 3) of the object, and views of the background `behind` it. Its
    `silhouette` has `FINE` cells to a pixel.
    """

    def __init__(self, views: np.ndarray, behind: np.ndarray, silhouette: np.ndarray) -> None:
        size = views.shape[2:0:-1]
        coverage = cv2.resize(silhouette.astype(np.float32), size, interpolation=cv2.INTER_AREA)
        self.half, self._usual_background = np.array(size) // 2, np.median(behind, axis=0)
        self.silhouette = silhouette
        self._uncovered = np.dstack([1 - cv2.GaussianBlur(coverage, (0, 0), SMOOTHING)] * 3)
        views = self._on_usual_background(views, behind)
        self.picture, near = np.median(views, axis=0), ndimage.distance_transform_edt(coverage == 0) < BORDER
        # Pixels that vary from view to view hold spinning paint, a shadow or something else that is not rigid.
        variance = cv2.GaussianBlur(((views - self.picture) ** 2).mean(axis=(0, 3)), (0, 0), SMOOTHING)
        self._precisions = (near / (variance + 2 * np.median(variance[near]) + 4)).astype(np.float32)
        self.weights = self._precisions * (1 - self._uncovered[..., 0]) ** 2

    def _on_usual_background(self, views: np.ndarray, behind: np.ndarray) -> np.ndarray:
        return views + self._uncovered * (self._usual_background - behind)

    def costs(self, views: np.ndarray, picture: np.ndarray) -> np.ndarray:
        """The weighted mean squared differences (N, ·, ·) of a picture of the object from each window of larger views.

        Multiplied out, they are the correlations of the views' squares and three channels with four kernels.
        """
        weights = self.weights / self.weights.sum()
        planes = np.array([dot(views, views), *np.moveaxis(views, -1, 0)])
        kernels = np.array([weights, *(-2 * weights * np.moveaxis(picture, -1, 0))], np.float32)
        shape = [fft.next_fast_len(side, real=True) for side in views.shape[1:3]]
        spectrum = (fft.rfft2(planes, shape) * fft.rfft2(kernels, shape).conj()[:, None]).sum(axis=0)
        rows, columns = np.subtract(views.shape[1:3], picture.shape[:2]) + 1
        return fft.irfft2(spectrum, shape)[:, :rows, :columns] + (weights * dot(picture, picture)).sum()

    def mean_square(self, differences: np.ndarray) -> np.ndarray:
        """The weighted mean (N,) of the squared differences (N, h, w, 3) between views."""
        return (dot(differences, differences) * self.weights).sum(axis=(1, 2)) / self.weights.sum()

    def search(self, pictures: np.ndarray, placements: np.ndarray, reach: int) -> tuple[np.ndarray, np.ndarray]:
        """The best placements within `reach` whole pixels, and which of them (T,) lie inside that range."""
        if not reach:
            return placements, np.ones(len(placements), bool)
        views = views_at(pictures, placements, self.half + reach)
        offsets = np.array([cv2.minMaxLoc(costs)[2] for costs in self.costs(views, self.picture)]) - reach
        return _moved(placements, offsets), np.abs(offsets).max(axis=1) < reach

    def polish(self, patches: Patches, placements: np.ndarray, deform: bool) -> np.ndarray:
        """The placements after robust Gauss-Newton steps, which shift the template and may also `deform` it."""
        used = self._precisions > 0
        offsets = (pixel_centres(2 * self.half + 1) - self.half - 0.5)[used]
        slopes = np.stack(np.gradient(self.picture, axis=(1, 0)), axis=-1)[used]
        levers = np.c_[deform * offsets, np.ones(len(offsets))]
        effects = (slopes[..., None] * levers[:, None, None]).reshape(-1, 3, 6)
        # The last column takes up a change in the light on the object.
        jacobian = np.dstack([effects, self.picture[used] / 100]).astype(np.float32)
        products = np.einsum("nci,ncj->nij", jacobian, jacobian).reshape(-1, 49)
        trust = self._precisions[used] * views_at(patches.visible.astype(np.float32), placements, self.half)[:, used]
        for _ in range(STEPS):
            views = (views_at(one, placements, self.half) for one in (patches.pictures, patches.backgrounds))
            differences = self._on_usual_background(*views) - self.picture
            errors = differences.reshape(len(placements), -1, 3).compress(used.ravel(), axis=1)
            weights = trust / (1 + dot(errors, errors) * self._precisions[used] / 12)
            normal = (weights @ products).reshape(-1, 7, 7) + 1e-3 * np.eye(7)
            gradient = (errors.reshape(len(errors), -1) * weights.repeat(3, axis=1)) @ jacobian.reshape(-1, 7)
            steps = np.linalg.solve(normal, gradient[..., None])[:, :6].reshape(-1, 2, 3)
            placements = placements - placements[:, :, :2] @ np.clip(steps, [-0.05, -0.05, -1], [0.05, 0.05, 1])
        return placements


@dataclass(frozen=True)
class Match:
    """A template's `placements` in blurred `patches`, and the `positions` (T, 2) of its silhouette's centre there.

    They are NaN where nothing matched. `cost` and `contrast` are the template's usual mean squared differences from
    the object and from the background.
    """

    template: Template
    patches: Patches
    placements: np.ndarray
    positions: np.ndarray
    cost: float
    contrast: float

    def scales(self) -> np.ndarray:
        """The object's relative size (T,). A flat face that moves in its plane has an area of one over depth cubed."""

        def polished(rows: slice) -> np.ndarray:
            return self.template.polish(self.patches[rows], self.placements[rows], deform=True)

        deformed = np.concatenate(list(in_threads(polished, self.patches.batches(BATCH))))
        return np.where(np.isfinite(self.positions[:, 0]), np.cbrt(np.linalg.det(deformed[:, :, :2])), np.nan)


def place(positions: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """The placements (T, 2, 3) of an object at positions (T, 2), turned by angles (T,)."""
    cos, sin = np.cos(angles), np.sin(angles)
    return np.array([[cos, -sin, positions[:, 0] - 0.5], [sin, cos, positions[:, 1] - 0.5]]).transpose(2, 0, 1)


def _learn(patches: Patches, placements: np.ndarray, size: np.ndarray) -> Template | None:
    """The template of an object of about `size`; None if it is too faint."""
    half = np.ceil(size / 2).astype(int) + BORDER
    views, behind = (views_at(one, placements, half) for one in (patches.pictures, patches.backgrounds))
    silhouette = _silhouette(np.median(object_change(views, behind), axis=0))
    return None if silhouette is None else Template(views, behind, silhouette)


def _fit(
    template: Template, patches: Patches, placements: np.ndarray, reach: int, rows: slice
) -> tuple[np.ndarray, ...]:
    """For some rows of the patches: the best placements, which of them were in reach, their costs and contrasts."""
    patches = patches[rows]
    placements, found = template.search(patches.pictures, placements[rows], reach)
    if (lost := ~found).any():
        # A search that ends at the edge of its range goes on once from there.
        placements[lost], found[lost] = template.search(patches.pictures[lost], placements[lost], reach)
    placements = template.polish(patches, placements, deform=False)
    views, behind = (views_at(one, placements, template.half) for one in (patches.pictures, patches.backgrounds))
    costs, contrasts = template.mean_square(views - template.picture), template.mean_square(behind - template.picture)
    return placements, found, costs, contrasts


def _sharp_template(patches: Patches, placements: np.ndarray, size: np.ndarray, reach: int) -> Template | None:
    """The template from a few clear patches, learned once more after a first template has lined them up."""
    some = np.flatnonzero(patches.clear)[spread(patches.clear.sum(), VIEWS)]
    patches, placements = patches[some], placements[some]
    rough = _learn(patches, placements, size)
    if rough is None:
        return None
    placements, found = rough.search(patches.pictures, placements, reach)
    placements = rough.polish(patches, placements, deform=False)
    return _learn(patches[found], placements[found], size) if found.any() else None


def match_template(patches: Patches, placements: np.ndarray, size: np.ndarray, reach: float) -> Match | None:
    """Where each patch looks most like the object, which is of about `size` and within `reach` of the placements."""
    patches = patches.blurred(SMOOTHING)
    whole_reach = int(np.ceil(reach)) + 1 if reach else 0
    template = _sharp_template(patches, placements, size, whole_reach) if patches.clear.any() else None
    if template is None:
        return None
    fits = in_threads(partial(_fit, template, patches, placements, whole_reach), patches.batches(BATCH))
    placements, found, costs, contrasts = map(np.concatenate, zip(*fits, strict=True))
    cost, contrast = np.median(costs[patches.clear]), np.median(contrasts[patches.clear])
    found &= costs < np.maximum(WORST_MATCH * cost, contrasts / 2)
    centre = (np.array(ndimage.center_of_mass(template.silhouette))[::-1] + 0.5) / FINE - template.half - 0.5
    positions = np.where(found[:, None], placements @ np.r_[centre, 1] + 0.5, np.nan)
    return Match(template, patches, placements, positions, float(cost), float(contrast))
