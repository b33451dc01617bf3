"""Scores of written sentences against the true ones."""

import numpy as np
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

from harness.whatif.tabletop.items import mentioned

METRICS = ("BLEU-4", "ROUGE-L", "CIDEr", "COM")


def correct_objects_mentioned(written: str, truth: str) -> float:
    """The intersection over union of the objects that two sentences name; 1 if neither names any."""
    first, second = mentioned(written), mentioned(truth)
    return len(first & second) / len(first | second) if first | second else 1.0


def score_sentences(written: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    references, candidates = ({n: [str(one)] for n, one in enumerate(each)} for each in (truth, written))
    values = (
        Bleu(4).compute_score(references, candidates, verbose=0)[0][-1],
        Rouge().compute_score(references, candidates)[0],
        Cider().compute_score(references, candidates)[0],
        np.mean(list(map(correct_objects_mentioned, written, truth, strict=True))),
    )
    return dict(zip(METRICS, map(float, values), strict=True))
