"""The hybrid model's learned parts, and their files."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import torch
from torch import nn

from harness.errors import Refusal
from harness.support.files import read_json
from harness.whatif.tabletop import MARKER
from harness.whatif.tabletop.dataset import Samples
from harness.whatif.tabletop.describer import Describer
from harness.whatif.tabletop.engine import Action
from harness.whatif.tabletop.learning import Words
from harness.whatif.tabletop.moved import Thresholds
from harness.whatif.tabletop.parsers import Parsers
from harness.whatif.tabletop.sentences import NOTHING

WEIGHTS, TABLETOP_FORMAT = "weights.npz", 1


@dataclass(frozen=True)
class Hybrid:
    parsers: Parsers
    thresholds: Thresholds
    describer: Describer

    @classmethod
    def fit(cls, words: Words, training: Samples, validation: Samples, epochs: int) -> Hybrid:
        thresholds = Thresholds.fit(training.rest, training.poses, training.described, training.moved)
        hybrid = cls(Parsers(words), thresholds, Describer(words))
        hybrid.parsers.fit(training, validation, epochs)
        hybrid.describer.fit(training, validation, True, epochs)
        return hybrid

    def describe(
        self, samples: Samples, actions: list[Action], poses: np.ndarray, moved: np.ndarray | None = None
    ) -> np.ndarray:
        """Sentences (N, 5) about the `poses` that `actions` led to. `moved` stands in for the thresholds."""
        read = {name: np.array([getattr(action, name) for action in actions]) for name in ("kind", "actor", "target")}
        moved = self.thresholds(samples.rest, poses) if moved is None else moved
        sentences = np.full(moved.shape, NOTHING, object)
        sentences[moved] = self.describer.describe(replace(samples, poses=poses, **read), moved)
        return sentences

    def _networks(self) -> nn.Module:
        return nn.ModuleDict({"parsers": self.parsers, "describer": self.describer})

    def save(self, folder: Path) -> dict[str, Any]:
        """Write the weights, and return the rest for `MARKER`."""
        np.savez(folder / WEIGHTS, **{name: one.numpy() for name, one in self._networks().state_dict().items()})
        return {
            "format_version": TABLETOP_FORMAT,
            "thresholds": asdict(self.thresholds),
            "words": self.parsers.words.words,
        }

    @classmethod
    def load(cls, folder: Path) -> Hybrid:
        card = read_json(folder / MARKER)
        try:
            if card["format_version"] != TABLETOP_FORMAT:
                raise Refusal(
                    f"{folder} has format_version {card['format_version']}; this physvid reads {TABLETOP_FORMAT}."
                )
            words = Words(card["words"])
            hybrid = cls(Parsers(words), Thresholds(**card["thresholds"]), Describer(words))
            with np.load(folder / WEIGHTS) as saved:
                hybrid._networks().eval().load_state_dict({name: torch.from_numpy(one) for name, one in saved.items()})
        except (KeyError, ValueError, TypeError, EOFError, BadZipFile, RuntimeError) as error:
            raise Refusal(f"{folder} is damaged ({type(error).__name__}). Run physvid tabletop again.") from error
        return hybrid
