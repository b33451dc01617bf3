"""Features (T, D) as points in a plane, and what a linear probe reads from them."""

import os
import warnings
from importlib import import_module

import numpy as np

FOLDS = 5
INTERPRETED_FRAMES = 150


def components(features: np.ndarray) -> np.ndarray:
    """Principal components, at least two. They keep every distance, in no more columns than there are frames."""
    centred = features - features.mean(axis=0, dtype=float)
    centred /= np.abs(centred).max() or 1.0
    if centred.shape[1] > len(centred):
        strengths, vectors = np.linalg.eigh(centred @ centred.T)
        scores = vectors * np.sqrt(strengths.clip(0))
    else:
        scores = centred @ np.linalg.eigh(centred.T @ centred)[1]
    return np.pad(scores[:, ::-1], ((0, 0), (0, max(0, 2 - scores.shape[1]))))


def umap_points(scores: np.ndarray) -> np.ndarray:
    """(T, 2), started from the first two principal components, so that the same features give the same picture."""
    if len(scores) <= INTERPRETED_FRAMES:
        # Compiling UMAP takes a minute the first time, and running a short video without that a few seconds.
        os.environ.setdefault("NUMBA_DISABLE_JIT", "1")
    start = scores[:, :2] / (scores[:, 0].std() or 1.0) + np.random.default_rng(0).normal(0, 1e-3, (len(scores), 2))
    with warnings.catch_warnings(action="ignore"):
        reducer = import_module("umap").UMAP(n_neighbors=min(15, len(scores) - 1), init=start, random_state=0)
        return reducer.fit_transform(scores)


def probe(scores: np.ndarray, targets: np.ndarray) -> tuple[float, np.ndarray]:
    """The R² of a ridge regression, and its predictions (T, M): each fifth of the video from the other four."""
    from sklearn.linear_model import RidgeCV
    from sklearn.model_selection import cross_val_predict

    ridge = RidgeCV((scores.var(axis=0).sum() + 1e-12) * np.logspace(-6, 2, 9))
    predicted = cross_val_predict(ridge, scores, targets, cv=FOLDS).reshape(targets.shape)
    total = ((targets - targets.mean(axis=0)) ** 2).sum()
    return (float(1 - ((predicted - targets) ** 2).sum() / total) if total > 1e-9 else np.nan), predicted
