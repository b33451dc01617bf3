"""The generated sentences: of an action, and of what truly happened to each other object."""

import functools
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from harness.whatif.tabletop.engine import KINDS, OBJECTS, Action, Trial, rotations
from harness.whatif.tabletop.items import ITEMS

NOTHING = "nothing happens"
HELD_OUT_EVERY = 5
MOVED_METRES, MOVED_DEGREES = 0.005, 5.0
CAUSES = {
    "hit": ("the {} is hit by the {}", "the {1} runs into the {0} which", "the {} is struck by the {}"),
    "landed": ("the {1} lands on the {0} which", "the {} is hit from above by the {}"),
    "dragged": ("the {} is dragged by the {}", "the {1} takes along the {0} which"),
    "unsupported": ("the {} loses the support of the {}", "the {} is no longer held by the {}"),
}
MANNERS = {
    "off": ("falls off the table", "drops to the floor"),
    "down": ("falls onto the table", "drops down"),
    "over": ("tips over", "falls over"),
    "roll": ("rolls away", "rolls along the table"),
    "slide": ("slides away", "slides along the table"),
    "turn": ("turns on the spot", "spins round"),
    "little": ("moves a little", "shifts slightly"),
}


@functools.cache
def phrasings() -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_name("phrasings.yaml").read_bytes())


def _any(options: Any, random: np.random.Generator) -> Any:
    return options[random.integers(len(options))]


def action_sentence(action: Action, seed: int, held_out: bool, random: np.random.Generator) -> tuple[str, str]:
    """A sentence, and the phrasing that it follows. The dataset's `seed` decides which phrasings are held out."""
    kind, slots = phrasings()[action.kind], phrasings()["slots"]
    shuffled = np.random.default_rng([seed, KINDS.index(action.kind), 1]).permutation(kind["phrasings"]).tolist()
    allowed = [one for n, one in enumerate(shuffled) if (n % HELD_OUT_EVERY == 0) == held_out]
    phrasing, forms = _any(allowed, random), _any(kind["verbs"], random).split()
    sentence = phrasing.format(
        **dict(zip(("do", "does", "did", "done", "doing"), forms, strict=True)),
        x=_any(ITEMS[action.actor].names, random),
        y=_any(ITEMS[action.target].names, random),
        onto=_any(slots["onto"], random),
        way=_any(slots["way"][round(action.angle / 45) % 8], random),
        sense=_any(slots["sense"][action.clockwise], random),
    )
    return sentence.replace("_", " "), f"{action.kind}: {phrasing}"


def _manner(item: int, rest: np.ndarray, poses: np.ndarray) -> str | None:
    """How one object moved, if it did."""
    way, turned = poses[:, :3] - rest[:3], rotations(poses) @ rotations(rest).T
    distance = np.linalg.norm(way, axis=-1)
    angle = np.degrees(np.arccos(((np.trace(turned, axis1=1, axis2=2) - 1) / 2).clip(-1, 1)))
    if distance.max() < MOVED_METRES and angle.max() < MOVED_DEGREES:
        return None
    standing = abs(rotations(rest)[2, 2]) > 0.7 and len(ITEMS[item].upright) > 1
    if poses[-1, 2] < -0.1:
        return "off"
    if turned[-1, 2, 2] < 0.5 and (standing or not ITEMS[item].rolls):
        return "over"
    if way[-1, 2] < -0.02:
        return "down"
    if distance[-1] > 0.05:
        return "roll" if ITEMS[item].rolls and not standing else "slide"
    return "turn" if angle[-1] > 30 and not ITEMS[item].rolls else "little"


def _causes(trial: Trial, actor: int) -> list[int]:
    """For each object, the first one that moved while touching it, or that left it; the actor if none did."""
    stirring = trial.stirring | (np.arange(OBJECTS) == actor)
    onset = np.where(stirring.any(axis=0), stirring.argmax(axis=0), len(stirring))
    onset[actor] = -1
    causes = []
    for index in range(OBJECTS):
        touched = trial.touching[max(onset[index] - 6, 0) : onset[index] + 2, index].any(axis=0) & (
            onset < onset[index]
        )
        causes.append(int(np.where(touched, onset, -2).argmax()) if touched.any() else actor)
    return causes


def outcome_sentences(items: np.ndarray, action: Action, trial: Trial, random: np.random.Generator) -> list[str]:
    """One sentence for each object; that of the object acted on is empty."""
    actor, names = items.tolist().index(action.actor), [ITEMS[item].names[0] for item in items]
    manners = [_manner(item, trial.rest[k], trial.poses[:, k]) for k, item in enumerate(items)]
    causes, sentences = _causes(trial, actor), []
    for index, (manner, cause) in enumerate(zip(manners, causes, strict=True)):
        if index == actor or manner is None:
            sentences.append("" if index == actor else NOTHING)
            continue
        relation = "dragged" if trial.touching[0, index, cause] else "hit"
        if cause == actor and action.kind in ("remove", "drop"):
            relation = "landed" if action.target == items[index] else "unsupported" if relation == "dragged" else "hit"
        opening = _any(CAUSES[relation], random).format(names[index], names[cause])
        sentence = f"{opening}{'' if opening.endswith('which') else ' and'} {_any(MANNERS[manner], random)}"
        passed_on = [k for k in range(OBJECTS) if k != actor and causes[k] == index and manners[k]]
        sentences.append(sentence + "".join(f" disturbing the {names[k]}" for k in passed_on[:1]))
    return sentences
