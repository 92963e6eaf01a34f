"""Trains a neural backbone until its micro F1 on held-out notes stops rising."""

import hashlib
import json
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from .....kg.progress import Progress
from ....encoders import choose_device
from ...coder import Scores
from ...note import Note
from ..labels import label_matrix
from ..measures import best_f1
from ..recipe import CodeRecipe
from .checkpoint import Checkpoint
from .descent import Descent
from .laat import Laat
from .model import NeuralModel, predict
from .transformer import Transformer

PATIENCE = 5
SECONDS_BETWEEN_CHECKPOINTS = 300


def fit_network(
    kind: str,
    notes: Sequence[Note],
    held: Sequence[Note],
    recipe: CodeRecipe,
    checkpoint_file: Path,
    progress: Progress,
) -> tuple[NeuralModel, list[float]]:
    """Goes on from the checkpoint if there is one. Gives the best epoch's model and each F1."""
    device = choose_device(recipe.device)
    codes = sorted({code for note in notes for code in note.codes or ()})
    torch.manual_seed(recipe.seed)
    if kind == "laat":
        network = Laat.for_texts([note.text for note in notes], len(codes), recipe.hidden)
    else:
        network = Transformer.pretrained(recipe.encoder, len(codes))
    model = NeuralModel(kind, codes, network.to(device))
    tokens = [network.tokenize(note.text)[0] for note in notes]
    descent = Descent(network, tokens, label_matrix([note.codes or () for note in notes], codes))
    fingerprint = _fingerprint([kind, recipe.seed, recipe.hidden, recipe.encoder], [*notes, *held])
    checkpoint = Checkpoint(checkpoint_file, fingerprint, network, descent.optimizer)
    if checkpoint_file.exists():
        checkpoint.restore()
    else:
        descent.start_at_priors()
        if isinstance(network, Laat):
            network.learn_vectors(tokens, recipe.seed, progress)

    standing = checkpoint.standing
    held_tokens = [network.tokenize(note.text)[0] for note in held]
    while standing.epoch < min(recipe.epochs, standing.last_gain + PATIENCE):
        _run_epoch(descent, checkpoint, recipe.seed, progress)
        _judge_epoch(checkpoint, Scores(codes, predict(network, held_tokens, progress)[0]), held)
        checkpoint.save()
    network.load_state_dict(checkpoint.best)
    return model, standing.f1


def _run_epoch(descent: Descent, checkpoint: Checkpoint, seed: int, progress: Progress) -> None:
    standing = checkpoint.standing
    task = f"Epoch {standing.epoch + 1}"
    if standing.f1:
        task += f" (best micro F1 {max(standing.f1):.3f})"
    random = np.random.default_rng([seed, standing.epoch])
    batches = descent.batches(random)
    # A seed for each step makes a resumed run the same as an unbroken one.
    seeds = random.integers(2**32, size=len(batches))
    saved = time.monotonic()
    while standing.step < len(batches):
        progress(task, standing.step, len(batches))
        torch.manual_seed(seeds[standing.step])
        descent.step(batches[standing.step])
        standing.step += 1
        if time.monotonic() - saved >= SECONDS_BETWEEN_CHECKPOINTS:
            checkpoint.save()
            saved = time.monotonic()
    standing.epoch, standing.step = standing.epoch + 1, 0


def _judge_epoch(checkpoint: Checkpoint, scores: Scores, held: Sequence[Note]) -> None:
    standing, gold = checkpoint.standing, [note.codes or () for note in held]
    f1 = best_f1(scores, gold)
    truth = label_matrix(gold, scores.codes).toarray()
    loss = float(-np.log(np.abs(1 - truth - scores.matrix) + 1e-9).mean())
    if f1 > max(standing.f1, default=-1):
        weights = checkpoint.network.state_dict()
        checkpoint.best = {name: part.to("cpu", copy=True) for name, part in weights.items()}
        standing.last_gain = standing.epoch
    # Until attention has found its first words F1 is flat, and only the loss shows progress.
    if loss < standing.least_loss:
        standing.least_loss, standing.last_gain = loss, standing.epoch
    standing.f1.append(f1)


def _fingerprint(choices: list[object], notes: Sequence[Note]) -> str:
    digest = hashlib.sha256(json.dumps(choices).encode())
    for note in notes:
        digest.update(json.dumps([note.text, sorted(note.codes or ())]).encode())
    return digest.hexdigest()
