"""Fit appearance and physics together, to the pixels."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from harness.model import Observations
from ppi.adam import Adam
from ppi.appearance import Appearance
from ppi.dynamics import Solver
from ppi.fields import PixelBackground
from ppi.locating import best_track
from ppi.motion import Motion, by_object, by_video, stacked
from ppi.physics_step import Evidence, best_scenes
from ppi.pixels import Pixels, Videos
from ppi.settings import Settings
from ppi.shifts import Shifts
from ppi.start import Start

WARM_UP = 10
"""Steps over which a decaying rate first rises."""
PRIOR_WEIGHT = 0.03
"""The squared colour error that weighs as much as one standard deviation of the appearance's geometry."""
STRAYED = 0.5
"""Pixels that an object may move from where its pixels were chosen, before they are chosen again."""


def _array(values: Tensor) -> np.ndarray:
    return values.double().cpu().numpy()


class Training:
    """Adam trains the `appearance` in place. Every `relinearise_every` steps, all that has a closed form is solved.

    `fit` holds the scenes so far, and `evidence` the measurements that they were last fitted to.
    """

    def __init__(self, appearance: Appearance, observations: Observations, start: Start, settings: Settings) -> None:
        self.appearance, self.settings, self.times = appearance, settings, observations.times
        self.fit, self.evidence, self.device = start.fit, Evidence.of_tracks(start.tracks), appearance.grid.device
        self.start_tracks = replace(start.tracks, lasting_error=observations.recording_error)
        videos = Videos(
            frames=torch.from_numpy(start.frames).flatten(2, 3),
            masked=torch.from_numpy(start.masked).flatten(2),
            unoccluded=stacked(start.unoccluded)[..., None, None],
            plate=stacked(sketch.background for sketch in start.sketches).flatten(1, 2),
        )
        self.videos = Videos(*(part.to(self.device) for part in videos))
        self.solver = None if settings.path_steps else self._solver()
        self.motion = self._simulated()
        # Only a ball's outline says where its centre is, and a recording's compression and sharpening distort it.
        shifting = settings.path_steps and not observations.recording_error
        self.shifts = Shifts(self.motion, appearance.depth.ball * shifting)
        self._choose_pixels()

    def _solver(self) -> Solver:
        fit, width = self.fit, self.appearance.width
        unit = width if self.settings.picture_units else 1
        return Solver(fit.system, fit.scenes, fit.free, self.times, width, unit).to(self.device)

    def _simulated(self) -> Motion:
        motion = Motion.of_scenes(self.fit.system, self.fit.scenes, self.times, self.times)
        return Motion(*(part.nan_to_num() for part in motion)).to(self.device)

    def _choose_pixels(self) -> None:
        self.pixels = Pixels(self.appearance, self.motion, self.videos)
        self.chosen_at = self.motion.positions

    def _optimisers(self) -> list[Adam]:
        settings, background = self.settings, set(self.appearance.background.parameters())
        fields = [each for each in self.appearance.parameters() if each not in background]
        groups = [
            ([*fields, self.shifts.values], settings.field_rate),
            (list(self.appearance.background.parameters()), settings.background_rate),
            (list(self.solver.parameters()) if self.solver else [], settings.physics_rate),
        ]
        return [Adam(parameters, rate, settings.adam_memory) for parameters, rate in groups if parameters]

    def run(self, steps: int, after_step: Callable[[], None]) -> None:
        """Leave in `fit` the scenes that explain the pixels best. A video whose fit diverges gets NaN."""
        settings, optimisers, length = self.settings, self._optimisers(), self.times.shape[1]
        self._solve_background()
        for step in range(steps):
            done = step / steps
            moving = done >= settings.physics_from
            shown = min(length, (settings.first_frames or length) + step // settings.frame_every)
            self._loss(step, done, shown, moving).backward()
            share = min(1.0, (step + 1) / WARM_UP) * (1 + math.cos(math.pi * done)) / 2 if settings.decay else 1.0
            for optimiser in optimisers:
                optimiser.step(share)
            if (step + 1) % settings.relinearise_every == 0 or step + 1 == steps:
                self._solve_background()
                if moving:
                    self.pixels.correct_edges(self.shifts(self.motion))
                    self._move_physics(shown)
            after_step()
        if steps and settings.path_steps and self.appearance.depth.used:
            self._take_out_lean()
        self.appearance.eval()
        self.fit = replace(self.fit, scenes=np.where(self._sound()[:, None], self.fit.scenes, np.nan))

    def _loss(self, step: int, done: float, shown: int, moving: bool) -> Tensor:
        settings, motion = self.settings, self.shifts(self.motion).part(frames=slice(shown))
        if self.solver and moving:
            motion = motion._replace(poses=self.solver(shown))
        opacity_weight = settings.opacity_weight * (done >= settings.opacity_from)
        loss = self.pixels.loss(motion, step, settings.points, opacity_weight)
        return loss + PRIOR_WEIGHT * self.appearance.surprise()

    @torch.no_grad()
    def _solve_background(self) -> None:
        if isinstance(self.appearance.background, PixelBackground):
            self.appearance.background.colours.copy_(self.pixels.best_background(self.shifts(self.motion)))

    def _move_physics(self, shown: int) -> None:
        """Take the solver's values, or else a Gauss-Newton step against the pixels of the first `shown` frames."""
        near = self.pixels.near
        self.appearance.recentre(near.centres, near.weights * self.videos.unoccluded, self.shifts(self.motion))
        if self.solver:
            self.fit = replace(self.fit, scenes=np.where(np.isnan(self.fit.scenes), np.nan, self.solver.scenes))
        else:
            self.evidence = self._evidence(shown)
            self.fit = best_scenes(self.fit, self.evidence)
        before, self.motion = self.motion, self._simulated()
        self.shifts.keep_places(before, self.motion)
        if self.settings.guided_object and (self.motion.positions - self.chosen_at).abs().max() > STRAYED:
            self._choose_pixels()

    @torch.no_grad()
    def _evidence(self, shown: int) -> Evidence:
        depth, rods, objects = self.appearance.depth, self.appearance.rods, self.appearance.objects
        zooms = torch.where(depth.ball[..., 0] > 0, depth.zoom(self.motion.positions), torch.nan)
        radii, in_depth = (part.view(-1, objects).mean(dim=1) for part in (depth.radius, depth.in_depth))
        track, mismatch = best_track(self.pixels, self.shifts(self.motion))
        return Evidence(
            tracks=replace(self.start_tracks.first(shown), positions=_array(track[:, :shown])),
            zooms=_array(by_video(zooms, objects)[:, :shown]),
            anchors=_array(rods.anchors().view(-1, objects, 2)),
            radii=_array(radii),
            mismatch=_array(mismatch * in_depth),
        )

    def _take_out_lean(self) -> None:
        """Fit the scenes to the objects' centres, which a drawing can miss. See `Depth.learn_lean`."""
        tracks = self.evidence.tracks
        positions = (tracks.positions, self.start_tracks.first(tracks.times.shape[1]).positions)
        centres = self.appearance.depth.learn_lean(*(by_object(stacked(each)).to(self.device) for each in positions))
        tracks = replace(tracks, positions=_array(by_video(centres, self.appearance.objects)))
        self.evidence = replace(self.evidence, tracks=tracks)
        self.fit = best_scenes(self.fit, self.evidence)

    def _sound(self) -> np.ndarray:
        """Which videos (N,) have only finite parameters."""
        finite = [
            each.isfinite().reshape(self.appearance.count, -1).all(dim=1) for each in self.appearance.parameters()
        ]
        return torch.stack(finite).all(dim=0).cpu().numpy()
