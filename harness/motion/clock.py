"""Repair the clock of a clip whose file has dropped or repeated frames, from its pictures and its motion."""

import numpy as np

from harness.fitting.clock import clock_shifts
from harness.fitting.clock_evidence import ClockedTrack, confirmed_shifts
from harness.fitting.stretch import Stretch
from harness.motion.footage import Footage
from harness.physics.system import System
from harness.video.clip import Clip
from harness.video.repeats import regular_repeats, source_rates
from harness.video.timestamps import listed, usual_interval

REPAIRED = "The clock was repaired"
# Rates within this share of each other are the same rate.
SAME_RATE = 0.015
# With no fit to confirm it, a change to the clock must gain this much more log-likelihood from smoothness alone.
UNCONFIRMED_DOUBT = 8.0
# Faults come from a change of rate if there are this many and they are evenly spaced, or dense: this share of the
# frames. Fewer will do if they are both.
MANY_FAULTS, FEW_FAULTS, DENSE_SHARE = 5, 2, 0.12


def _converted_rate(filed: np.ndarray, repaired: np.ndarray, fps: float) -> float | None:
    """The rate that a file of `fps` was converted from, or None if its faults are accidents.

    `filed` and `repaired` (T,) are a motion's times in frames, before and after the repair. A conversion keeps the
    clip's length, so there the repaired frames must be spread over the file's time.
    """
    faults = abs(round(np.ptp(repaired) - np.ptp(filed)))
    slope = np.polyfit(repaired, filed, 1)[0]
    even, dense = np.ptp(filed - slope * repaired) < 1.1, faults >= DENSE_SHARE * np.ptp(filed)
    if not ((faults >= MANY_FAULTS and (even or dense)) or (faults >= FEW_FAULTS and even and dense)):
        return None
    rates = source_rates(fps)
    # A clip cannot tell 30 from 29.97, so rounding lets the likelier of the two win.
    nearest = rates[np.argmin(np.abs(rates.round() - fps / slope))]
    return float(nearest if abs(nearest * slope / fps - 1) < 2 * SAME_RATE else fps / slope)


class ClockRepair:
    """Repairs a clip's clock in two steps.

    Repeats in a regular pattern show in the pictures and would hinder tracking, so `clip` is already without them.
    `from_motion` finds the other faults in a track of that clip.
    """

    def __init__(self, footage: Footage) -> None:
        clip, recording, changes = footage.clip, footage.clip.recording, footage.changes
        # Where the capture rate is not the playback rate, it says how long a frame lasted, whatever the file did since.
        self._real_time = abs(recording.capture_fps / recording.playback_fps - 1) < SAME_RATE
        self.clip, self._still = clip, changes.still
        if pattern := regular_repeats(changes, recording.playback_fps):
            rate, repeats = pattern
            kept = np.flatnonzero(~repeats)
            times = clip.times[0] + np.arange(len(kept)) / (rate if self._real_time else recording.capture_fps)
            note = (
                f"{REPAIRED}: the file was converted from {rate:.4g} to {recording.playback_fps:.4g} fps, "
                f"and its {repeats.sum()} repeated frames were left out."
            )
            self.clip, self._still = clip.retimed(kept, times, [note]), changes.still[kept]

    def from_motion(
        self, rows: np.ndarray, positions: np.ndarray, system: System | None = None, stretch: Stretch | None = None
    ) -> Clip | None:
        """The repaired clip, given an object's `positions` (T, 2) at `rows` (T,) of `clip`; None if its clock is right.

        With a `system`, its fit must confirm each repair, and `stretch` is its best on the present clock, if any.
        Without one, only glaring faults are repaired.
        """
        frame_time = usual_interval(np.diff(self.clip.times))
        # A step can be too long if its picture is a repeat, or if the stamps leave a gap that may be false.
        suspect = self._still | (np.diff(self.clip.times, prepend=np.inf) > 1.75 * frame_time)
        track = ClockedTrack(self.clip.times[rows], positions, frame_time, np.diff(suspect.cumsum()[rows]) > 0)
        doubt = UNCONFIRMED_DOUBT if system is None else 0.0
        shifts = clock_shifts(track.times / frame_time, positions, track.may_repeat, doubt)
        if system is not None:
            shifts, stretch = confirmed_shifts(system, track, shifts, stretch)
        if not shifts.any():
            return None
        by_row = np.zeros(len(self.clip), int)
        for step in np.flatnonzero(shifts):
            between = np.arange(rows[step], rows[step + 1]) + 1
            by_row[between[suspect[between].argmax()] if shifts[step] < 0 else between[-1]] = shifts[step]
        moving = rows if stretch is None else rows[track.distinct(shifts)[stretch.points]]
        return self._shifted(by_row, frame_time, moving)

    def _shifted(self, shifts: np.ndarray, frame_time: float, moving: np.ndarray) -> Clip:
        """The clip with `shifts` (T,) more frames before each row. The rows `moving` hold the motion."""
        clip = self.clip
        filed = (clip.times - clip.times[0]) / frame_time
        repaired = filed + shifts.cumsum()
        repeats = (shifts < 0) & (np.diff(repaired, prepend=-1) < 0.5)
        findings = {
            "{} repeated the one before and got left out": repeats,
            "the file had dropped a frame or more before {}": shifts > 0,
            "the timestamps had a false gap before {}": (shifts < 0) & ~repeats,
        }
        parts = [text.format(listed(clip.frames[rows])) for text, rows in findings.items() if rows.any()]
        if self._real_time and (rate := _converted_rate(filed[moving], repaired[moving], 1 / frame_time)):
            parts.append(f"the file was converted from {rate:.4g} to {1 / frame_time:.4g} fps")
            frame_time = 1 / rate
        kept = np.flatnonzero(~repeats)
        return clip.retimed(kept, clip.times[0] + repaired[kept] * frame_time, [f"{REPAIRED}: {'; '.join(parts)}."])
