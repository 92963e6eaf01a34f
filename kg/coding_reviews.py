"""How a coding changes when a person reviews it, and when a model codes its note again."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from .coding import Assignment, Coding


def recoded(stored: Coding | None, new: Coding) -> Coding:
    """The new proposals replace the old ones, and every decision stands."""
    if stored is None:
        return new
    is_same_text = not has_other_text(stored, new)
    decided = {entry.code: entry for entry in stored.with_status("accepted", "rejected")}
    codes = [
        _with_decision(entry, decided.pop(entry.code, None), is_same_text) for entry in new.codes
    ]
    codes += [
        replace(entry, proposed=False, evidence=entry.evidence if is_same_text else ())
        for entry in decided.values()
    ]
    new = replace(new, codes=tuple(codes))
    if not is_same_text:
        return new
    text, digest = new.text or stored.text, new.digest or stored.digest
    return replace(new, text=text, digest=digest, reviewed_at=stored.reviewed_at)


def has_other_text(stored: Coding, new: Coding) -> bool:
    return len({stored.digest, new.digest} - {None}) > 1


def reviewed(coding: Coding, decisions: Mapping[Assignment, str], by: str, at: datetime) -> Coding:
    """Gives each assignment, old or new, a status. `proposed` takes a decision back."""
    before = {entry.code: entry for entry in coding.codes}
    codes = dict(before)
    for entry, status in decisions.items():
        if status == "proposed":
            codes[entry.code] = replace(entry, status=status, reviewed_by=None, reviewed_at=None)
        elif status != entry.status or entry != before.get(entry.code):
            codes[entry.code] = replace(entry, status=status, reviewed_by=by, reviewed_at=at)
    kept = tuple(entry for entry in codes.values() if entry.proposed or entry.status != "proposed")
    changed = replace(coding, codes=kept)
    if not changed.with_status("proposed"):
        return replace(changed, reviewed_at=at if codes != before else coding.reviewed_at or at)
    return replace(changed, reviewed_at=None) if "proposed" in decisions.values() else changed


def _with_decision(new: Assignment, old: Assignment | None, is_same_text: bool) -> Assignment:
    """The evidence on which a person decided stays too, for as long as the text does."""
    if old is None:
        return new
    evidence = (is_same_text and old.evidence) or new.evidence
    return replace(old, score=new.score, model=new.model, proposed=True, evidence=evidence)
