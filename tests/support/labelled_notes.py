"""Made-up labelled notes in Portuguese, and a small code system for them."""

from functools import cache
from random import Random

from benefitgraph.extractors.codes.code_system import CodeSystem
from benefitgraph.extractors.codes.note import Note
from code_systems import code_system

PHRASES = {
    "401.9": "pressão alta",
    "780.60": "febre",
    "786.2": "tosse seca",
    "784.0": "dor de cabeça",
    "787.91": "intestino solto",
    "486": "pneumonia",
    "577.0": "pancreatite aguda",
    "782.4": "pele amarelada",
}
# Each is in one note at most, so only a title can find it in another.
RARE = {
    "493.90": "asma", "285.9": "anemia", "787.20": "disfagia", "599.70": "hematúria",
    "784.7": "epistaxe", "788.1": "disúria", "785.0": "taquicardia", "786.30": "hemoptise",
    "784.3": "afasia", "783.0": "anorexia", "780.2": "síncope", "791.0": "proteinúria",
}  # fmt: skip
_FILLER = [
    "Mora sozinha no centro", "Veio acompanhado pela filha", "Trabalha numa padaria",
    "Regressa dentro de um mês", "Dorme bem", "Caminha todas as manhãs", "Trouxe os exames",
]  # fmt: skip


@cache
def small_system():
    """ICD-9-CM cut down to the categories in use and a few hundred more codes."""
    whole = code_system("icd9cm")
    categories = {whole.category(code) for code in (*PHRASES, *RARE)} | {"570", "571", "579"}
    codes = {code for code in whole if whole.category(code) in categories}
    codes |= {above for code in codes for above in whole.ancestors(code)}
    return CodeSystem("icd9cm", map(whole.term, codes))


def labelled_notes(count, *, seed=0, evidence=True):
    """Each has two conditions that are coded and one that is denied."""
    random, rare, notes = Random(seed), list(RARE), []
    for number in range(count):
        denied, *codes = random.sample(list(PHRASES), 3)
        codes += rare[number : number + 1]
        phrases = {code: (PHRASES | RARE)[code] for code in codes}
        sentences = [
            *(f"{random.choice(['Tem', 'Refere', 'Apresenta'])} {p}" for p in phrases.values()),
            f"Nega {PHRASES[denied]}",
            *random.sample(_FILLER, 2),
        ]
        text = ". ".join([f"Ficha {seed}/{number}", *random.sample(sentences, len(sentences))])
        spans = {c: ((text.index(p), text.index(p) + len(p)),) for c, p in phrases.items()}
        notes.append(Note(f"n{seed}-{number}", text, tuple(codes), spans if evidence else {}))
    return notes


def score_of(coder, text, code):
    scores = coder.score([Note("new", text)])
    return scores.matrix[0, scores.codes.index(code)] if code in scores.codes else 0


def evidence_of(coder, text, code):
    scores = coder.score([Note("new", text)])
    return [text[start:end] for start, end in scores.evidence(0, scores.codes.index(code))]
