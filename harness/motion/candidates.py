"""Gather every trail in a clip, and list those that are worth fitting."""

from collections.abc import Iterable, Sequence

import numpy as np

from harness.fitting.stretch import LEAST_TRAVEL, closeness, extent_of, jitter, travel_of
from harness.motion.clip import StabilisedClip
from harness.motion.mask_sources import MaskSource
from harness.support.progress import progress
from harness.support.threads import in_threads
from harness.vision.blobs import CORNER, MASKED, STRONG, THICK, UNSHADOWED, BlobDetector, mask_blobs
from harness.vision.candidate import Candidate, rejoined
from harness.vision.linking import AREA, HEIGHT, SHORTEST_TRAIL, WIDTH, BlobLinker, CornerLinker, Trail

SEARCHING = "Looking for the object"
LONGEST_JUMP = 0.25  # of the picture, between an object's first two frames, while its speed is unknown
WHOLE_AREA = 0.85  # of its usual area: a blob at the picture's edge with less is cut by it
MOST_COMPARED = 60  # candidates, among which shadows and continuations are looked for
MOST_TRIED, MOST_CORNERS_TRIED = 8, 3  # candidates, each of which costs a search for its free motion
AS_PROMISING = 0.9  # of a trail's promise: the same object without its shadow replaces it if it has this much
POINT_SLACK = 0.015  # of the picture: how far a user's point may miss the object


def _masked_trails(clip: StabilisedClip, masks: MaskSource) -> list[Trail]:
    """The trails of the parts of a user's masks."""
    linker = BlobLinker(MASKED, LONGEST_JUMP * max(clip.size))
    for index, (frame, mask) in enumerate(progress(masks.read(clip, clip.searched), SEARCHING, len(clip.searched))):
        linker.add(index, mask_blobs(frame, mask))
    return linker.ended + linker.live


def changed_trails(
    frames: Iterable[np.ndarray], background: np.ndarray, samples: np.ndarray, size: Sequence[int]
) -> list[Trail]:
    """The trails of what differs from the background, found in each of the ways. The camera's picture has `size`."""
    detector, corners = BlobDetector(background, samples), CornerLinker()
    linkers = [BlobLinker(kind, LONGEST_JUMP * max(size)) for kind in (THICK, STRONG, UNSHADOWED)]
    # Another thread does the work on whole pictures. The rest needs Python's lock too often to be shared out.
    comparisons = in_threads(lambda frame: (frame, detector.compare(frame)), frames, threads=1)
    for index, (frame, compared) in enumerate(comparisons):
        blobs = detector.blobs(compared)
        for linker in linkers:
            linker.add(index, blobs[linker.kind])
        corners.add(index, frame, compared.changed, blobs[THICK])
    return corners.ended + corners.live + [trail for one in linkers for trail in one.ended + one.live]


def _changed_trails(clip: StabilisedClip) -> list[Trail]:
    frames = progress(clip.read_wide(clip.searched), SEARCHING, len(clip.searched))
    return changed_trails(frames, clip.panorama, clip.samples, clip.size)


def gather(clip: StabilisedClip, masks: MaskSource | None) -> list[Candidate]:
    """The trails of everything that moves in the clip."""
    rows, trails = np.array(clip.searched), _masked_trails(clip, masks) if masks else _changed_trails(clip)
    origin, size = (np.zeros(2), clip.size) if masks else (clip.origin, clip.panorama.shape[1::-1])
    found = [_uncut(Candidate(trail.kind, rows[trail.rows], np.array(trail.blobs)), size) for trail in trails]
    for candidate in found:
        candidate.blobs[:, :2] -= origin
    return travelling(found)


def travelling(candidates: list[Candidate]) -> list[Candidate]:
    """The candidates that last long enough, and go far enough, to be more than noise."""
    return [one for one in candidates if len(one.rows) >= SHORTEST_TRAIL and extent_of(one.positions) >= LEAST_TRAVEL]


def _uncut(candidate: Candidate, size: tuple[int, ...]) -> Candidate:
    """The candidate without the frames in which the picture's edge cuts its blob, and so shifts its centre."""
    half, areas = candidate.blobs[:, [WIDTH, HEIGHT]] / 2 + 0.25, candidate.blobs[:, AREA]
    at_edge = ((candidate.positions < half) | (candidate.positions > size - half)).any(axis=-1)
    return candidate[~at_edge | (areas >= WHOLE_AREA * np.median(areas)) | (candidate.kind == CORNER)]


def _promise(candidate: Candidate, times: np.ndarray) -> float:
    """The most merit that a stretch of the candidate could reach, if the rows have these `times`."""
    positions = candidate.positions
    best_closeness = closeness(extent_of(positions), jitter(positions))
    return float(travel_of(times[candidate.rows], positions)[-1] * best_closeness * candidate.plausibility)


def _by_promise(candidates: list[Candidate], times: np.ndarray) -> list[tuple[float, Candidate]]:
    return sorted(((_promise(one, times), one) for one in candidates), key=lambda pair: -pair[0])


def ranked(candidates: list[Candidate], times: np.ndarray) -> list[tuple[float, Candidate]]:
    """The candidates, each with its promise, the most promising first. The rows have these `times` (T,).

    A shadow is left out, and so is an object with its shadow if the object alone is about as promising.
    """
    pairs = _by_promise(candidates, times)
    likely = pairs[:MOST_COMPARED]
    shadows = {
        one
        for promise, one in likely
        for rival, other in likely
        if one.is_shadow_of(other) or (rival >= AS_PROMISING * promise and one.is_shadowed(other))
    }
    return [pair for pair in pairs if pair[1] not in shadows]


def shortlist(
    candidates: list[Candidate], clip: StabilisedClip, point: np.ndarray | None
) -> list[tuple[float, Candidate]]:
    """The distinct candidates most worth fitting, each with its promise."""
    ordered = [candidate for _, candidate in ranked(candidates, clip.times)]
    kept: list[Candidate] = []
    for candidate in ordered:
        if point is not None and not candidate.passes(point, POINT_SLACK * max(clip.size)):
            continue
        crowded = candidate.kind == CORNER and sum(other.kind == CORNER for other in kept) >= MOST_CORNERS_TRIED
        if not crowded and not any(candidate.repeats(other) for other in kept):
            kept.append(rejoined(candidate, ordered[:MOST_COMPARED]))
        if len(kept) == MOST_TRIED:
            break
    return _by_promise(kept, clip.times)
