"""Made-up clinical notes, labelled in ICD-9-CM."""

from functools import cache
from pathlib import Path
from random import Random

from benefitgraph.ontology.icd9 import icd9_terms

from .stores import json_lines

_CODES = 300
_STATED = ["She was treated for {}.", "The notes confirm {}.", "He was admitted with {}."]
_DENIED = ["There was no sign of {}.", "Her mother had {}."]
_WHO = ["The patient", "Her daughter", "The night nurse", "The family doctor", "A therapist"]
_DID = ["asked about", "went over", "wrote down", "was content with", "will follow up"]
_WHAT = ["the diet", "the blood tests", "the new tablets", "the scan of the chest", "the exercises"]
_WHEN = ["on the second day", "before discharge", "after the morning round", "by telephone"]


def notes(count: int, words: int, seed: int) -> list[dict]:
    """One sentence in six names a condition by its title, and a third of those deny it."""
    random, titles = Random(seed), _titles()
    shares = [1 / rank for rank in range(3, _CODES + 3)]
    made = []
    for number in range(count):
        sentences = words // 11
        named = dict.fromkeys(random.choices(list(titles), shares, k=max(3, sentences // 6)))
        stated = [code for place, code in enumerate(named) if place % 3 < 2]
        parts = [
            random.choice(_STATED if c in stated else _DENIED).format(titles[c]) for c in named
        ]
        while len(parts) < sentences:
            parts.append(" ".join(map(random.choice, (_WHO, _DID, _WHAT, _WHEN))) + ".")
        random.shuffle(parts)
        text = "Hospital Course:\n" + " ".join(parts)
        made.append({"id": f"n{seed}-{number}", "text": text, "codes": stated})
    return made


def notes_file(count: int, words: int, seed: int) -> Path:
    return json_lines("notes.jsonl", notes(count, words, seed))


@cache
def leaf_titles() -> dict[str, str]:
    """Of the diagnoses that can be billed."""
    terms = [term for term in icd9_terms() if term.kind == "diagnosis"]
    inner = {parent for term in terms for parent in term.parents}
    return {t.id.partition(":")[2]: t.label.lower() for t in terms if t.id not in inner}


@cache
def _titles() -> dict[str, str]:
    short = [(c, title) for c, title in leaf_titles().items() if c < "800" and len(title) < 30]
    return dict(Random(0).sample(short, _CODES))
