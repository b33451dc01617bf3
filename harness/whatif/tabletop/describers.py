"""Write what happens to one object: from trajectories, or end to end from the scene at rest.

The two share everything but what they see of each pair of objects.
"""

import numpy as np
import torch
from torch import Tensor, nn

from harness.whatif.tabletop.dataset import Scenes
from harness.whatif.tabletop.engine import KEPT_RATE, OBJECTS, rotations
from harness.whatif.tabletop.items import ITEMS
from harness.whatif.tabletop.learning import FIRST_ITEM, PAD, WIDTH, Reader, Words, train

MOMENTS = np.r_[0:24, 24:40:4, 45, 60, 90, 150]
"""The poses of a trajectory that are read. Nearly everything happens in the first second."""
LONGEST, AT_ONCE = 24, 512
NEAR = 0.1


def motion_features(rest: np.ndarray, poses: np.ndarray) -> np.ndarray:
    """(N, 5, T, 9): position, way from rest and its height, speeds, and the tilt and turn from rest."""
    path = np.concatenate([rest[:, None], poses[:, MOMENTS]], axis=1)
    turns, steps = rotations(path), np.diff(MOMENTS, prepend=-1)[:, None] / KEPT_RATE
    way, turned = path[:, 1:, :, :3] - rest[:, None, :, :3], turns[:, 1:] @ turns[:, :1].swapaxes(-1, -2)
    speed = np.linalg.norm(np.diff(path[..., :3], axis=1), axis=-1) / steps
    spin = np.linalg.norm(np.diff(turns, axis=1), axis=(-1, -2)) / steps
    each = [
        np.log1p(np.linalg.norm(way, axis=-1) / 0.01) / 2,
        np.arcsinh(way[..., 2] / 0.02) / 2,
        np.log1p(speed / 0.01) / 2,
        np.log1p(spin / 0.2) / 2,
        1 - turned[..., 2, 2],
        np.sqrt((3 - np.trace(turned, axis1=-1, axis2=-2)).clip(0)),
    ]
    return np.concatenate([path[:, 1:, :, :3] / NEAR, np.stack(each, axis=-1)], axis=-1).swapaxes(1, 2)


def rest_features(rest: np.ndarray) -> np.ndarray:
    """(N, 5, 1, 12): position and rotation."""
    return np.concatenate([rest[..., :3] / NEAR, rotations(rest).reshape(*rest.shape[:2], 9)], axis=-1)[:, :, None]


def _layers(inputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 2 * WIDTH), nn.SiLU(), nn.Dropout(0.1), nn.Linear(2 * WIDTH, WIDTH))


class Describer(nn.Module):
    """The object to describe comes first. An LSTM writes, and names an object by pointing at it."""

    def __init__(self, words: Words, simulated: bool) -> None:
        super().__init__()
        count, self.words, self.simulated = len(words.words), words, simulated
        self.reader, self.item, self.word = Reader(count), nn.Embedding(len(ITEMS), WIDTH), nn.Embedding(count, WIDTH)
        self.context = _layers(5 * WIDTH)
        self.seen = nn.Linear(4 + 2 * (6 if simulated else 12), WIDTH)
        self.pair = nn.LSTM(WIDTH, WIDTH, batch_first=True) if simulated else _layers(WIDTH)
        self.among, self.start = _layers(3 * WIDTH), nn.Linear(2 * WIDTH, 2 * WIDTH)
        self.writer = nn.LSTM(3 * WIDTH, 2 * WIDTH, batch_first=True)
        self.plain, self.query = nn.Linear(2 * WIDTH, count), nn.Linear(2 * WIDTH, WIDTH)

    def _pairs(self, sentences: Tensor, items: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
        """How each object bears on the first (N, 5, WIDTH), and a summary (N, 2 · WIDTH)."""
        whole, named = self.reader(sentences, items)
        each = torch.cat([self.item(items), named], dim=-1)
        context = self.context(torch.cat([each, each[:, :1].expand_as(each), whole[:, None].expand_as(named)], dim=-1))
        apart, own = features[..., :3] - features[:, :1, :, :3], features[..., 3 * self.simulated :]
        apart = torch.cat([apart.arcsinh(), apart.norm(dim=-1, keepdim=True).log1p()], dim=-1)
        seen = nn.functional.silu(
            self.seen(torch.cat([apart, own, own[:, :1].expand_as(own)], -1)) + context[:, :, None]
        )
        states = self.pair(seen.flatten(0, 1))
        pairs = (states[0] if self.simulated else states).amax(dim=1).view_as(context)
        pairs = pairs + self.among(torch.cat([pairs, context, pairs[:, 1:].amax(1, keepdim=True).expand_as(pairs)], -1))
        return pairs, self.start(torch.cat([pairs[:, 0], pairs[:, 1:].amax(dim=1)], dim=-1)).tanh()

    def _next(self, written: Tensor, items: Tensor, pairs: Tensor, summary: Tensor, state: object = None) -> tuple:
        """Logits (N, L, words) of what follows each of the `written` words, and the writer's state."""
        inputs = torch.cat([self.word(written), summary[:, None].expand(-1, written.shape[1], -1)], dim=-1)
        outputs, state = self.writer(inputs, state)
        logits = self.plain(outputs)
        logits[..., FIRST_ITEM : FIRST_ITEM + len(ITEMS)] = -1e4
        pointed = self.query(outputs) @ pairs.transpose(1, 2) / WIDTH**0.5
        return logits.scatter(2, FIRST_ITEM + items[:, None].expand_as(pointed), pointed), state

    def _loss(self, sentences: Tensor, items: Tensor, features: Tensor, wanted: Tensor) -> Tensor:
        wanted = wanted[:, : int((wanted != PAD).sum(1).max()) + 1]
        written = nn.functional.pad(wanted[:, :-1], (1, 0))
        logits = self._next(written, items, *self._pairs(sentences, items, features))[0]
        counted = (written != PAD) | (torch.arange(wanted.shape[1]) == 0)
        return nn.functional.cross_entropy(logits[counted], wanted[counted], reduction="sum") / len(wanted)

    def _inputs(self, scenes: Scenes, chosen: np.ndarray) -> list[Tensor]:
        rows, firsts = np.nonzero(chosen)
        order = rows[:, None], (firsts[:, None] + np.arange(OBJECTS)) % OBJECTS
        features = motion_features(scenes.rest, scenes.poses) if self.simulated else rest_features(scenes.rest)
        return [
            self.words.encode(scenes.sentence)[rows],
            torch.tensor(scenes.items[order]),
            torch.tensor(features[order]).float(),
        ]

    def fit(self, training: Scenes, validation: Scenes, moved_only: bool, epochs: int) -> None:
        data = []
        for scenes in (training, validation):
            chosen = scenes.moved if moved_only else scenes.described
            wanted = self.words.encode(scenes.outcomes.ravel())[chosen.ravel()]
            data.append([*self._inputs(scenes, chosen), wanted])
        train(self, self._loss, data, epochs, "describer" if self.simulated else "end-to-end model")

    @torch.no_grad()
    def describe(self, scenes: Scenes, chosen: np.ndarray) -> list[str]:
        """A sentence for each of the `chosen` objects (N, 5), word by likeliest word. It reads no outcome."""
        found: list[str] = []
        for sentences, items, features in zip(
            *(one.split(AT_ONCE) for one in self._inputs(scenes, chosen)), strict=True
        ):
            if not len(items):
                break
            pairs, summary = self._pairs(sentences, items, features)
            written, state = [torch.full((len(items), 1), PAD)], None
            for _ in range(LONGEST):
                logits, state = self._next(written[-1], items, pairs, summary, state)
                written.append(logits.argmax(dim=-1))
            found += map(self.words.decode, torch.cat(written[1:], dim=1).tolist())
        return found
