"""What the learned parts share: words as numbers, a reader of sentences, and training."""

import copy
from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import Tensor, nn

from harness.support.progress import progress
from harness.whatif.tabletop.items import ITEMS, NAMES, words_of

PAD, UNKNOWN, FIRST_ITEM = 0, 1, 2
"""Padding also starts and ends a sentence that is written."""
WIDTH = 64
WORD_DROPOUT = 0.2
BATCH, LEARNING_RATE, PATIENCE = 64, 4e-3, 6


class Words:
    """A vocabulary. Each object has one number, whichever of its names is used."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.numbers = {word: n for n, word in enumerate(words)} | {name: FIRST_ITEM + n for name, n in NAMES.items()}

    @classmethod
    def of(cls, sentences: Iterable[str]) -> Words:
        found = {word for sentence in sentences for word in words_of(sentence)} - NAMES.keys()
        return cls(["", "?", *(item.names[0] for item in ITEMS), *sorted(found)])

    def encode(self, sentences: Iterable[str]) -> Tensor:
        """(N, L), with at least one `PAD` at the end of each."""
        rows = [[*(self.numbers.get(word, UNKNOWN) for word in words_of(sentence)), PAD] for sentence in sentences]
        return nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True)

    def decode(self, numbers: list[int]) -> str:
        return " ".join(self.words[number] for number in numbers[: [*numbers, PAD].index(PAD)])


class Reader(nn.Module):
    """Reads a sentence both ways. In training some words are hidden or swapped, so that it relies on none alone."""

    def __init__(self, words: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, WIDTH)
        self.forwards, self.backwards = (nn.LSTM(WIDTH, WIDTH // 2, batch_first=True) for _ in range(2))

    def forward(self, sentences: Tensor, items: Tensor) -> tuple[Tensor, Tensor]:
        """The whole sentence (N, WIDTH), and what it says where it names each of the items, (N, K, WIDTH)."""
        sentences = sentences[:, : int((sentences != PAD).sum(1).max()) + 1]
        real, lengths = sentences != PAD, (sentences != PAD).sum(1, keepdim=True)
        named = (sentences[:, None] == FIRST_ITEM + items[..., None]).float()
        if self.training:
            chance, other = (
                torch.rand(sentences.shape),
                torch.randint_like(sentences, FIRST_ITEM + len(ITEMS), self.embedding.num_embeddings),
            )
            sentences = torch.where(
                real & (chance < WORD_DROPOUT), other.masked_fill(chance < WORD_DROPOUT / 2, UNKNOWN), sentences
            )
        # Which object is named says nothing about its part in the sentence.
        embedded = self.embedding(sentences.masked_fill(named.any(dim=1), FIRST_ITEM))
        # Each sentence is reversed within its own length, so that the padding changes nothing.
        mirrored = ((lengths - 1 - torch.arange(real.shape[1])) % real.shape[1])[..., None]
        behind = self.backwards(embedded.take_along_dim(mirrored, 1))[0].take_along_dim(mirrored, 1)
        states = torch.cat([self.forwards(embedded)[0], behind], dim=-1)
        return states.masked_fill(~real[..., None], -1).amax(dim=1), named @ states


def train(network: nn.Module, loss: Callable[..., Tensor], data: list[list[Tensor]], epochs: int, label: str) -> None:
    """Minimise `loss` on batches of the first of `data`, and keep the weights that do best on the second."""
    (examples, checks), best, least, since = data, copy.deepcopy(network.state_dict()), np.inf, 0
    steps = -(-len(examples[0]) // BATCH)
    optimiser = torch.optim.AdamW(network.parameters(), LEARNING_RATE, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, epochs * steps)
    for _ in progress(range(epochs * bool(steps)), f"Training the {label}"):
        network.train()
        for rows in torch.randperm(len(examples[0])).split(BATCH):
            optimiser.zero_grad()
            loss(*(array[rows] for array in examples)).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
        network.eval()
        with torch.no_grad():
            checked = float(loss(*(checks if len(checks[0]) else examples)))
        since += 1
        if checked < least:
            best, least, since = copy.deepcopy(network.state_dict()), checked, 0
        if since >= PATIENCE:
            break
    network.load_state_dict(best)
    network.eval()
