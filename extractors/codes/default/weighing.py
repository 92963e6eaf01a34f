"""From mentions to scored codes: where a note says a thing, how it says it, and how often."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ..code_system import CodeSystem
from ..note import Span
from .context import Stance
from .detail import Detail
from .kinds import kinds
from .matching import Mention
from .reading import Sentence
from .words import PUNCTUATION, word_class

_SECTIONS = {
    "diagnoses": 1.0, "procedures": 1.0, "course": 0.85, "narrative": 0.85, "past": 0.8,
    "social": 0.8, "family": 0.7, "presentation": 0.8, "findings": 0.65, "medications": 0.45,
    "instructions": 0.3, "allergies": 0.05,
}  # fmt: skip
# Drugs and allergies are coded from their lists.
_STATUS_IN_LISTS = 0.7
# A note that lists its diagnoses has said what its symptoms and findings came to.
_BESIDE_A_LIST = {"presentation": 0.8, "findings": 0.65}
_SYMPTOM_IN_COURSE, _SYMPTOM_BESIDE_A_LIST = 0.65, 0.45

_NEGATED, _OF_A_RELATIVE, _HYPOTHETICAL, _NOT_DONE = 0.04, 0.03, 0.08, 0.1
# Inpatient guidelines code a diagnosis that is still "possible" at discharge as if it were sure.
_UNCERTAIN, _UNCERTAIN_AT_DISCHARGE = 0.5, 0.85
_OVER, _SYMPTOM_IN_HISTORY = 0.4, 0.8
_WRONG_PATIENT = 0.1
_STILL_TREATED = 0.3
_EACH_REPEAT = 0.3
_MOST_SPANS = 5
_SIDES = frozenset({"left", "right", "bilateral"})


@dataclass(slots=True)
class Finding:
    score: float
    # The strongest first.
    spans: list[Span]


class Scale:
    """Weighs the mentions of one note."""

    def __init__(self, system: CodeSystem, detail: Detail, sentences: Sequence[Sentence]) -> None:
        self._system, self._detail = system, detail
        self._lists_diagnoses = any(sentence.section == "diagnoses" for sentence in sentences)
        said = {w.stem for s in sentences for w in s.words if not w.stance & Stance.NEGATED.value}
        self._ruled_out = {k for k in ("pregnancy", "newborn") if said.isdisjoint(word_class(k))}

    def discount_other_patients(self, mentions: list[Mention]) -> None:
        """Before names compete, so that "anemia of prematurity" takes no word from an adult."""
        for mention in mentions:
            for code in mention.name.codes[:1]:
                if not self._ruled_out.isdisjoint(kinds(self._system.name, code)):
                    mention.strength *= _WRONG_PATIENT
                elif mention.name.needs == Stance.PAST and self._is_treated_cancer(mention, code):
                    mention.strength *= _STILL_TREATED

    def findings(self, mentions: list[Mention]) -> dict[str, Finding]:
        by_code: dict[str, dict[int, tuple[float, Span]]] = defaultdict(dict)
        for mention in mentions:
            for node in mention.name.codes:
                stated = _words_around(mention) if self._system.children(node) else frozenset()
                code, certainty = self._detail.leaf(node, stated)
                score = mention.strength * certainty * self._weight(mention, code)
                # Each sentence speaks once for a code.
                best = by_code[code].get(id(mention.sentence))
                if best is None or score > best[0]:
                    by_code[code][id(mention.sentence)] = score, mention.span
        return {code: _together(list(scored.values())) for code, scored in by_code.items()}

    def _is_treated_cancer(self, mention: Mention, code: str) -> bool:
        is_cancer = "cancer" in kinds(self._system.name, code)
        return is_cancer and not word_class("treatment").isdisjoint(mention.sentence.places)

    def _weight(self, mention: Mention, code: str) -> float:
        section, kind = mention.sentence.section, kinds(self._system.name, code)
        weight = _SECTIONS[section]
        if section in ("medications", "allergies") and "status" in kind:
            weight = _STATUS_IN_LISTS
        if self._lists_diagnoses and section != "diagnoses":
            if "symptom" in kind:
                weight *= _SYMPTOM_IN_COURSE if section == "course" else _SYMPTOM_BESIDE_A_LIST
            if not (mention.name.chronic or mention.name.needs):
                weight *= _BESIDE_A_LIST.get(section, 1.0)
        return weight * self._belief(mention, code) if mention.stance else weight

    def _belief(self, mention: Mention, code: str) -> float:
        stance, name = Stance(mention.stance), mention.name
        if Stance.NEGATED in stance:
            return _NEGATED
        if name.needs == Stance.FAMILY:
            return 1.0
        if Stance.FAMILY in stance:
            return _OF_A_RELATIVE
        if Stance.HYPOTHETICAL in stance:
            return _HYPOTHETICAL
        section, kind = mention.sentence.section, kinds(self._system.name, code)
        if self._system.kind(code) == "procedure":
            is_off = stance & (Stance.PLANNED | Stance.PAST | Stance.UNCERTAIN)
            return _NOT_DONE if is_off and section != "procedures" else 1.0
        belief = 1.0
        if Stance.UNCERTAIN in stance:
            belief = _UNCERTAIN_AT_DISCHARGE if section == "diagnoses" else _UNCERTAIN
        if Stance.PAST in stance and not (name.needs or name.chronic or "status" in kind):
            belief *= _SYMPTOM_IN_HISTORY if "symptom" in kind else _OVER
        return belief


def _words_around(mention: Mention) -> frozenset[str]:
    """Those within three of the mention. Past a comma, only qualifiers count."""
    words, found = mention.sentence.words, set(mention.name.stems)
    first, last = min(mention.places), max(mention.places)
    for run in (words[max(0, first - 3) : first][::-1], words[first : last + 4]):
        is_past_comma = False
        for at, word in enumerate(run):
            is_past_comma = is_past_comma or word.stem in PUNCTUATION
            is_alone = at + 1 == len(run) or run[at + 1].stem in PUNCTUATION
            if word.stance & Stance.NEGATED.value == mention.stance & Stance.NEGATED.value and (
                not is_past_comma or (word.start > words[last].start and is_alone)
            ):
                found.add(word.stem)
    sides = _SIDES.intersection(mention.sentence.places)
    if len(sides) == 1 and found.isdisjoint(_SIDES) and _is_in_reach(mention, *sides):
        found |= sides
    return frozenset(found)


def _is_in_reach(mention: Mention, stem: str) -> bool:
    """Whether no comma parts a word from the mention: "right eye with a large corneal ulcer"."""
    here, there = min(mention.places), mention.sentence.places[stem][0]
    between = mention.sentence.words[min(here, there) : max(here, there)]
    return all(word.stem not in (",", "and") for word in between)


def _together(scored: list[tuple[float, Span]]) -> Finding:
    """Repeats add to the best mention, but many weak ones do not make a strong one."""
    scored.sort(key=lambda one: (-one[0], one[1]))
    best = scored[0][0]
    doubt = 1 - best
    for score, _ in scored[1:_MOST_SPANS]:
        doubt *= 1 - _EACH_REPEAT * score
    return Finding(1 - doubt, [span for score, span in scored[:_MOST_SPANS] if score >= best / 3])
