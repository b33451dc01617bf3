"""From a file's timestamps and tags to the time at which each frame was taken."""

from dataclasses import dataclass

import numpy as np

# An interval within this share of the median one is a single frame's. Browsers stamp frames up to half a frame late.
ONE_FRAME_SPREAD = 0.6
# Android also tags ordinary clips with the rate that was asked for, which the camera need not have kept (fps).
EVERYDAY_RATES = (23.0, 61.0)
# Slow motion and time-lapse change the speed by a factor of 2 or more; this leaves room for lost frames.
LEAST_SPEED_CHANGE = 1.8
# Browsers on Windows stamp frames by a timer whose tick lies in this range, and do so to within this jitter (s).
TIMER_TICKS, TIMER_JITTER = (0.0155, 0.0162), 0.0025
MOST_LISTED = 8


@dataclass(frozen=True)
class Playback:
    """When a player shows each frame: `times` (T,) in seconds from the first, at usually `fps` frames a second.

    `notes` are sentences that say what was mended.
    """

    times: np.ndarray
    fps: float
    notes: tuple[str, ...] = ()


def listed(frames: np.ndarray) -> str:
    """Frame numbers for a note, such as 'frame 3' or 'frames 3, 9'."""
    shown = ", ".join(map(str, frames[:MOST_LISTED]))
    rest = f" and {len(frames) - MOST_LISTED} more" if len(frames) > MOST_LISTED else ""
    return f"frame {shown}" if len(frames) == 1 else f"frames {shown}{rest}"


def usual_interval(intervals: np.ndarray, rounding: float = 0.0) -> float:
    """The mean of the intervals that span a single frame. The median alone would keep their rounding."""
    median = np.quantile(intervals, 0.5, method="higher")
    single = np.abs(intervals - median) <= max(ONE_FRAME_SPREAD * median, 1.01 * rounding)
    return float(intervals[single].mean())


def _unrounded(stamps: np.ndarray, rounding: float) -> np.ndarray | None:
    """The times at one steady rate, perhaps with gaps, that round to `stamps`; None if there are none."""
    intervals = np.diff(stamps)
    usual = usual_interval(intervals, rounding)
    if usual == 0:
        return None
    # A rounded gap can lie half way between two counts of frames, so it is rounded both ways.
    with_gaps = [np.maximum(np.round(intervals / usual + nudge), 1) for nudge in (-0.1, 0.1)]
    for counts in (np.ones_like(intervals), *with_gaps):
        slots = np.r_[0, counts.cumsum()]
        steady = slots * np.polyfit(slots, stamps, 1)[0]
        # Rounding spreads stamps over one tick, and the error of the fitted rate adds a little.
        if np.ptp(stamps - steady) <= 1.25 * rounding:
            return steady
    return None


def _timer_tick(stamps: np.ndarray) -> float | None:
    """The tick of Windows' timer, if the stamps lie on it and most frames last two or more; otherwise None.

    Steps of 1/60 s do not count, since a camera may really have taken frames at such uneven times.
    """
    intervals = np.diff(stamps)
    counts = np.round(intervals / np.mean(TIMER_TICKS))
    if np.median(counts) < 2:
        return None
    tick = intervals.sum() / counts.sum()
    on_timer = TIMER_TICKS[0] < tick < TIMER_TICKS[1] and np.abs(intervals - counts * tick).max() < TIMER_JITTER
    return float(tick) if on_timer else None


def _without_repeats(stamps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Increasing times for sorted stamps of which some are equal, and the frames that got a new time."""
    distinct, firsts, counts = np.unique(stamps, return_index=True, return_counts=True)
    usual = usual_interval(np.diff(distinct))
    gaps = np.r_[0, np.diff(distinct), 0]
    times, moved = stamps.copy(), []
    for run in np.flatnonzero(counts > 1):
        first, count, before, after = firsts[run], counts[run], gaps[run], gaps[run + 1]
        frames, steps = np.arange(first, first + count), np.arange(count)
        if max(before, after) < (count - 0.5) * usual:
            # No gap beside the run has room for its frames, so the file's clock stood still for them.
            times[frames] += steps * usual
            times[first + count :] += (count - 1) * usual
            moved += list(frames[1:])
        elif after >= before:
            times[frames] += steps * after / count
            moved += list(frames[1:])
        else:
            times[frames] -= steps[::-1] * before / count
            moved += list(frames[:-1])
    return times, np.array(moved)


def _with_missing_filled(stamps: np.ndarray) -> np.ndarray:
    """Sorted stamps, with each NaN replaced by the time that its neighbours imply."""
    frames = np.arange(len(stamps))
    known = np.isfinite(stamps)
    # Stamps may come in the order of decoding, but frames always come in the order of their times.
    ordered = np.sort(stamps[known])
    steady = frames * np.ptp(ordered) / np.ptp(frames[known])
    return steady + np.interp(frames, frames[known], ordered - steady[known])


def playback_of(stamps: np.ndarray, rounding: float, stated_fps: float) -> Playback:
    """The clock of two or more frames, from their `stamps` (T,) in seconds, which are NaN where there is none.

    The file rounds stamps to multiples of `rounding` seconds. The header's `stated_fps` is often wrong, so it
    counts only where the stamps say nothing.
    """
    missing = np.flatnonzero(np.isnan(stamps))
    if len(np.unique(np.delete(stamps, missing))) < 2:
        note = f"The file has no usable timestamps, so its stated rate of {stated_fps:.4g} fps was used."
        return Playback(np.arange(len(stamps)) / stated_fps, stated_fps, (note,))
    times, mended = _with_missing_filled(stamps), missing
    # Equal stamps may differ by a floating-point error once filled in.
    times = times.round(9)
    if not np.diff(times).all() and _unrounded(times, rounding) is None:
        times, moved = _without_repeats(times)
        mended = np.union1d(missing, moved)
    steady = _unrounded(times, rounding)
    if steady is None and (tick := _timer_tick(times)):
        steady = _unrounded(times, tick)
    times = times - times[0] if steady is None else steady
    note = f"The timestamp of {listed(mended)} was missing or repeated, and was mended from those beside it."
    return Playback(times, 1 / usual_interval(np.diff(times)), (note,) if len(mended) else ())


def capture_rate(tagged_fps: float | None, playback_fps: float) -> tuple[float, tuple[str, ...]]:
    """The rate at which frames were taken, given Android's tag, and a note if the tag is far from the playback rate."""
    if tagged_fps is None or 1 / LEAST_SPEED_CHANGE < tagged_fps / playback_fps < LEAST_SPEED_CHANGE:
        return playback_fps, ()
    facts = f"The file's tag says that it was shot at {tagged_fps:.4g} fps, and it plays at {playback_fps:.4g} fps"
    slow_motion = tagged_fps > max(EVERYDAY_RATES[1], playback_fps)
    time_lapse = tagged_fps < min(EVERYDAY_RATES[0], playback_fps)
    if slow_motion or time_lapse:
        return tagged_fps, (f"{facts}. The tag was applied, as for {'slow motion' if slow_motion else 'time-lapse'}.",)
    return playback_fps, (f"{facts}. Ordinary clips carry such tags, so it was ignored; --capture-fps overrides that.",)
