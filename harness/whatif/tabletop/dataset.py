"""The seeded dataset and its file. A sample is one arrangement of objects, with an action and its sentences."""

from dataclasses import dataclass, fields, replace
from pathlib import Path

import h5py
import numpy as np
from scipy.spatial.transform import Rotation

from harness.data.hdf5 import create_hdf5, open_hdf5
from harness.errors import Refusal
from harness.whatif.tabletop.engine import KINDS, OBJECTS, Action, corners, settled, simulate
from harness.whatif.tabletop.items import ITEMS
from harness.whatif.tabletop.sentences import NOTHING, action_sentence, outcome_sentences

SAMPLES = "scenes.h5"
CLUSTER, STACKED = 0.09, 0.45
"""Half the side of the square that objects are placed in, and the chance that one is put on top of another."""
AIM_DEGREES, AIM_METRES = 8.0, 0.015
"""How far a push and a drop may stray from what the sentence says."""
UPRIGHT = {"x": ("y", 90), "y": ("x", 90), "z": ("z", 0)}


@dataclass(frozen=True)
class Samples:
    """N samples: `items` (N, 5), their `placed` and `rest` poses (N, 5, 7), and `poses` (N, T, 5, 7) after the action.

    `outcomes` (N, 5) hold a sentence for each object but the one acted on.
    """

    items: np.ndarray
    placed: np.ndarray
    rest: np.ndarray
    poses: np.ndarray
    kind: np.ndarray
    actor: np.ndarray
    angle: np.ndarray
    clockwise: np.ndarray
    target: np.ndarray
    offset: np.ndarray
    sentence: np.ndarray
    phrasing: np.ndarray
    outcomes: np.ndarray

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, rows: slice | np.ndarray) -> Samples:
        return Samples(**{name: array[rows] for name, array in vars(self).items()})

    def at_rest(self) -> Samples:
        return replace(self, poses=self.poses[:, :0])

    @property
    def actions(self) -> list[Action]:
        columns = (getattr(self, field.name).tolist() for field in fields(Action))
        return [Action(*row[:-1], tuple(row[-1])) for row in zip(*columns, strict=True)]  # type: ignore[call-arg]

    @property
    def described(self) -> np.ndarray:
        return self.outcomes != ""

    @property
    def moved(self) -> np.ndarray:
        return self.described & (self.outcomes != NOTHING)


def _place(items: np.ndarray, random: np.random.Generator) -> np.ndarray | None:
    """Poses at which the objects stand clear of each other, on the table or on one another."""
    placed, boxes = np.zeros((OBJECTS, 7)), np.zeros((OBJECTS, 2, 3))
    order = random.permutation(OBJECTS)
    for count, index in enumerate(order):
        axis, degrees = UPRIGHT[str(random.choice(list(ITEMS[items[index]].upright)))]
        turn = Rotation.from_euler(axis + "z" if axis != "z" else "xz", [degrees, random.uniform(0, 360)], degrees=True)
        placed[index, 3:] = np.roll(turn.as_quat(), 1)
        points, earlier = corners(items[index], placed[index]), boxes[order[:count]]
        box, stacked = np.array([points.min(axis=0), points.max(axis=0)]), count and random.random() < STACKED
        spots = random.uniform(-CLUSTER, CLUSTER, (200, 2))
        spots = placed[order[random.integers(count)], :2] + spots / 8 if stacked else spots
        under = (
            (spots[:, None] + box[1, :2] > earlier[:, 0, :2]) & (spots[:, None] + box[0, :2] < earlier[:, 1, :2])
        ).all(-1)
        if not stacked and under.any(axis=1).all():
            return None
        spot = under.any(axis=1).argmin()
        placed[index, :3] = *spots[spot], earlier[under[spot], 1, 2].max(initial=0) - box[0, 2] + 0.001
        boxes[index] = box + placed[index, :3]
    return placed


def make_sample(seed: int, number: int, held_out: bool) -> dict[str, object]:
    random = np.random.default_rng([seed, number])
    items = np.sort(random.choice(len(ITEMS), OBJECTS, replace=False))
    while True:
        if (placed := _place(items, random)) is not None:
            data = settled(items, placed)[1]
            if (
                np.abs(data.qvel.reshape(OBJECTS, 6) / np.repeat([0.003, 0.05], 3)).max() < 1
                and data.qpos[2::7].min() > 0
            ):
                break
    (actor, target), kind = random.choice(items, 2, replace=False).tolist(), KINDS[number % len(KINDS)]
    parameters = {
        "push": {"angle": 45 * random.integers(8) + random.uniform(-AIM_DEGREES, AIM_DEGREES)},
        "rotate": {"clockwise": bool(random.integers(2))},
        "drop": {"target": target, "offset": tuple(random.uniform(-AIM_METRES, AIM_METRES, 2))},
    }
    action = Action(kind, actor, **parameters.get(kind, {}))  # type: ignore[arg-type]
    trial, (sentence, phrasing) = simulate(items, placed, action), action_sentence(action, seed, held_out, random)
    texts = {"sentence": sentence, "phrasing": phrasing, "outcomes": outcome_sentences(items, action, trial, random)}
    return {"items": items, "placed": placed, "rest": trial.rest, "poses": trial.poses, **vars(action), **texts}


def gathered(samples: list[dict[str, object]]) -> Samples:
    return Samples(**{name: np.array([sample[name] for sample in samples]) for name in samples[0]})


def write_samples(path: Path, splits: dict[str, Samples]) -> None:
    with create_hdf5(path) as file:
        for split, samples in splits.items():
            for name, array in vars(samples).items():
                text = array.dtype.kind == "U"
                data = array.astype(h5py.string_dtype()) if text else array
                file.create_dataset(
                    f"{split}/{name}", data=data, compression=None if text else "gzip", shuffle=not text
                )


def read_sample(path: Path, number: int) -> Samples:
    """One test sample."""
    with open_hdf5(path) as file:
        if not 0 <= number < len(file["test/items"]):
            raise Refusal(f"--scene {number}: {path} holds {len(file['test/items'])} test samples, counted from 0.")
        arrays = {name: one.asstr() if one.dtype.kind == "O" else one for name, one in file["test"].items()}
        return Samples(**{name: array[number : number + 1] for name, array in arrays.items()})
