"""Times our LAAT against a plain one that pads random batches of 8, and compares their accuracy.

Both start from the same weights and read the same made-up notes, whose lengths are spread as those
of discharge summaries are. Speed is taken at the paper's size. Accuracy needs many epochs, so it is
taken on a small network. For all of MIMIC-III's codes: --labels 8929.
"""

import argparse
import time
from collections import Counter

import numpy as np
import torch
from benefitgraph.extractors.codes.coder import Scores
from benefitgraph.extractors.codes.trained.labels import label_matrix
from benefitgraph.extractors.codes.trained.measures import best_f1
from benefitgraph.extractors.codes.trained.neural.descent import BATCH_NOTES, Descent
from benefitgraph.extractors.codes.trained.neural.laat import LEARNING_RATE, VECTOR_SIZE, Laat
from benefitgraph.extractors.codes.trained.neural.model import predict
from benefitgraph.extractors.encoders import choose_device
from torch import nn
from torch.nn.utils.rnn import pad_sequence

FILLER_WORDS = 2000


class PlainLaat(nn.Module):
    """The equations as published, on padded batches, with a copy of another LAAT's weights."""

    def __init__(self, ours: Laat) -> None:
        super().__init__()
        self.vectors = nn.Embedding.from_pretrained(ours.vectors.weight.clone(), freeze=False)
        self.dropout = nn.Dropout(ours.dropout.p)
        hidden = ours.forwards.hidden_size
        self.lstm = nn.LSTM(VECTOR_SIZE, hidden, batch_first=True, bidirectional=True)
        reverse = {f"{name}_reverse": part for name, part in ours.backwards.state_dict().items()}
        self.lstm.load_state_dict(ours.forwards.state_dict() | reverse)
        head = ours.head
        self.project, self.queries, self.weights, self.bias = (
            nn.Parameter(part.detach().clone())
            for part in (head.project.weight, head.queries, head.weights, head.bias)
        )

    def forward(self, notes: list[np.ndarray]) -> torch.Tensor:
        ids = pad_sequence([torch.from_numpy(note) for note in notes], batch_first=True)
        ids = ids.to(self.bias.device)
        states = self.lstm(self.dropout(self.vectors(ids)))[0]
        scores = (states @ self.project.T).tanh() @ self.queries.T
        attention = scores.masked_fill((ids == 0)[..., None], -torch.inf).softmax(dim=1)
        return (attention.transpose(1, 2) @ states * self.weights).sum(dim=2) + self.bias


class Race:
    """Both networks on one set of notes."""

    def __init__(self, notes: int, words: int, labels: int, hidden: int, seed: int) -> None:
        torch.manual_seed(seed)
        self.random = np.random.default_rng(seed)
        self.codes = [str(label) for label in range(labels)]
        self.notes, gold = self.make_notes(notes, words)
        self.truth = label_matrix(gold, self.codes)
        self.device = choose_device()
        self.ours = Laat(labels, list(map(str, range(FILLER_WORDS + labels))), hidden)
        self.descent = Descent(self.ours.to(self.device), self.notes, self.truth)
        self.descent.start_at_priors()
        self.plain = PlainLaat(self.ours).to(self.device)
        self.optimizer = torch.optim.AdamW(self.plain.parameters(), LEARNING_RATE, weight_decay=0)

    def make_notes(self, count: int, words: int) -> tuple[list[np.ndarray], list[set[str]]]:
        """A note has the word of each of its codes, except one time in ten."""
        random, labels = self.random, len(self.codes)
        shares = 1 / np.arange(3, labels + 3)
        notes, gold = [], []
        for length in random.lognormal(np.log(words) - 0.125, 0.5, count):
            given = random.choice(labels, min(14, words // 8), False, shares / shares.sum())
            filler = random.integers(1, FILLER_WORDS + 1, int(length) + 1)
            written = FILLER_WORDS + 1 + given[random.random(len(given)) < 0.9]
            notes.append(random.permutation([*filler, *written]).astype(np.int32))
            gold.append(set(map(str, given)))
        return notes, gold

    def train_ours(self) -> None:
        for batch in self.descent.batches(self.random):
            self.descent.step(batch)

    def train_plain(self) -> None:
        self.plain.train()
        for batch in torch.randperm(len(self.notes)).split(BATCH_NOTES):
            odds = self.plain([self.notes[row] for row in batch])
            truth = torch.from_numpy(self.truth[batch.numpy()].toarray()).to(self.device)
            loss = nn.functional.binary_cross_entropy_with_logits(odds, truth, reduction="sum")
            self.optimizer.zero_grad()
            (loss / BATCH_NOTES).backward()
            self.optimizer.step()

    def predict_ours(self, notes: list[np.ndarray]) -> np.ndarray:
        return predict(self.ours, notes)[0]

    @torch.inference_mode()
    def predict_plain(self, notes: list[np.ndarray]) -> np.ndarray:
        self.plain.eval()
        batches = (notes[at : at + BATCH_NOTES] for at in range(0, len(notes), BATCH_NOTES))
        return torch.cat([self.plain(batch) for batch in batches]).sigmoid().cpu().numpy()


def compare_speed(race: Race, clock: str) -> None:
    def now() -> float:
        if race.device.type == "cuda":
            torch.cuda.synchronize()
        return getattr(time, clock)()

    for predictor in (race.predict_plain, race.predict_ours):
        predictor(race.notes[:2])
    seconds = Counter()
    for name, work in [
        ("predict plain", lambda: race.predict_plain(race.notes)),
        ("predict ours", lambda: race.predict_ours(race.notes)),
        ("train plain", race.train_plain),
        ("train ours", race.train_ours),
    ]:
        start = now()
        work()
        seconds[name] = now() - start
    print(f"{'':10}{'plain, s':>10}{'ours, s':>10}{'times as fast':>15}")
    for task in ("train", "predict"):
        plain, ours = seconds[f"{task} plain"], seconds[f"{task} ours"]
        print(f"{task:10}{plain:10.2f}{ours:10.2f}{plain / ours:15.2f}")


def compare_accuracy(epochs: int, seed: int) -> None:
    race = Race(notes=800, words=40, labels=400, hidden=48, seed=seed)
    notes, gold = race.make_notes(400, 40)
    print(f"\nAfter {epochs} epochs of a small network, on {len(notes)} new notes")
    for name, train, predictor in [
        ("plain", race.train_plain, race.predict_plain),
        ("ours", race.train_ours, race.predict_ours),
    ]:
        for _ in range(epochs):
            train()
        f1 = best_f1(Scores(race.codes, predictor(notes)), gold)
        print(f"{name:10}micro F1 {f1:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=64)
    parser.add_argument("--words", type=int, default=1500, help="in a note, on average")
    parser.add_argument("--labels", type=int, default=1000)
    parser.add_argument("--hidden", type=int, default=512)
    parser.add_argument("--epochs", type=int, default=15, help="for accuracy; 0 leaves it out")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--clock", choices=["perf_counter", "process_time"], default="perf_counter")
    given = parser.parse_args()
    if given.notes:
        race = Race(given.notes, given.words, given.labels, given.hidden, given.seed)
        print(
            f"{given.notes} notes of about {given.words} words, {given.labels} labels, hidden size "
            f"{given.hidden}, on {race.device} with {torch.get_num_threads()} threads"
        )
        compare_speed(race, given.clock)
    if given.epochs:
        compare_accuracy(given.epochs, given.seed)


if __name__ == "__main__":
    main()
