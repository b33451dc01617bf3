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
    # One thread detects while this one links. Both need Python's lock so often that a third would only wait.
    detected = in_threads(lambda frame: (frame, *detector.detect(frame)), frames, threads=1)
    for index, (frame, blobs, changed) in enumerate(detected):
        for linker in linkers:
            linker.add(index, blobs[linker.kind])
        corners.add(index, frame, changed, blobs[THICK])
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


def _promise(candidate: Candidate, clip: StabilisedClip) -> float:
    """The most merit that a stretch of the candidate could reach."""
    times, positions = clip.times[candidate.rows], candidate.positions
    best_closeness = closeness(extent_of(positions), jitter(positions))
    return float(travel_of(times, positions)[-1] * best_closeness * candidate.plausibility)


def ranked(candidates: list[Candidate], clip: StabilisedClip) -> list[tuple[float, Candidate]]:
    """The candidates that are no shadow of another, each with its promise, the most promising first."""
    pairs = sorted(((_promise(one, clip), one) for one in candidates), key=lambda pair: -pair[0])
    likely = [one for _, one in pairs[:MOST_COMPARED]]
    shadows = [one for one in likely if any(one.is_shadow_of(other) for other in likely)]
    return [pair for pair in pairs if pair[1] not in shadows]


def shortlist(
    candidates: list[Candidate], clip: StabilisedClip, point: np.ndarray | None
) -> list[tuple[float, Candidate]]:
    """The distinct candidates most worth fitting, each with its promise."""
    ordered = [candidate for _, candidate in ranked(candidates, clip)]
    kept: list[Candidate] = []
    for candidate in ordered:
        if point is not None and not candidate.passes(point, POINT_SLACK * max(clip.size)):
            continue
        crowded = candidate.kind == CORNER and sum(other.kind == CORNER for other in kept) >= MOST_CORNERS_TRIED
        if not crowded and not any(candidate.repeats(other) for other in kept):
            kept.append(rejoined(candidate, ordered[:MOST_COMPARED]))
        if len(kept) == MOST_TRIED:
            break
    pairs = sorted(((_promise(candidate, clip), candidate) for candidate in kept), key=lambda pair: -pair[0])
    return [pair for pair in pairs if not _found_without_shadow(*pair, pairs)]


def _found_without_shadow(promise: float, candidate: Candidate, pairs: list[tuple[float, Candidate]]) -> bool:
    """Whether the candidate includes a shadow, and one that is about as promising is the object alone."""
    return any(rival >= AS_PROMISING * promise and candidate.is_shadowed(other) for rival, other in pairs)
