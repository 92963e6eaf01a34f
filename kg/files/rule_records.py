"""A rule as a JSON object. Field names and the types of their values come from the ontology."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import asdict
from datetime import date
from decimal import Decimal, InvalidOperation
from difflib import get_close_matches
from typing import Any

from pyoxigraph import NamedNode

from ...ontology.term import normal_id
from ..errors import InputError
from ..nodes import number, parse_node
from ..passage import Passage
from ..rule import Rule, Span, Value
from ..schema import Condition, schema

# Export writes these for people and other programs. The store sets them, so import skips them.
_REVIEW_FIELDS = ("status", "version", "reviewed_by", "reviewed_at")
POLICY_START_FIELD = "policy_period_start"
# All that are not conditions.
OTHER_FIELDS = (
    *("id", "type", "unlinked", "extra", "passage", "confidence", "origin", "evidence"),
    *_REVIEW_FIELDS,
    POLICY_START_FIELD,
)


def rule_to_record(rule: Rule) -> dict[str, Any]:
    stated = {name: rule.get(name) for name in schema().conditions}
    record = {
        "id": rule.id,
        "type": rule.type,
        **{name: _plain(value) for name, value in stated.items()},
        "unlinked": {name: list(phrases) for name, phrases in rule.unlinked.items()} or None,
        "extra": {iri: list(values) for iri, values in rule.extra.items()} or None,
        "passage": rule.passage and rule.passage.id,
        "confidence": rule.confidence,
        "origin": rule.origin,
        "evidence": rule.passage and _evidence(rule.passage, rule.spans),
        **{name: _plain(getattr(rule, name)) for name in _REVIEW_FIELDS},
    }
    return {name: value for name, value in record.items() if value is not None}


def rule_to_json(rule: Rule, **more: Any) -> str:
    return json.dumps(rule_to_record(rule) | more)


def rule_from_record(record: Mapping[str, Any]) -> Rule:
    """Refuses what cannot be read. Whether the rule makes sense is for the gate to say."""
    fields = {name: value for name, value in record.items() if value not in (None, "", [], {})}
    conditions = schema().conditions
    for name in fields.keys() - conditions.keys():
        _known(name, [*conditions, *OTHER_FIELDS], "field")
    for name in ("id", "type"):
        if name not in fields:
            raise InputError(f"the rule has no {name}")
    passage, spans = _read_evidence(fields)
    confidence = fields.get("confidence")
    return Rule(
        id=_text("id", fields["id"]),
        type=_choice("type", fields["type"], schema().rule_types),
        conditions={n: _value(conditions[n], v) for n, v in fields.items() if n in conditions},
        unlinked=_unlinked(fields.get("unlinked", {})),
        extra=_extra(fields.get("extra", {})),
        passage=passage,
        spans=spans,
        confidence=None if confidence is None else float(_number("confidence", confidence)),
        origin=_text("origin", fields["origin"]) if "origin" in fields else None,
    )


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, date):
        return value.isoformat()
    return float(value) if isinstance(value, Decimal) else value


def _evidence(passage: Passage, spans: tuple[Span, ...]) -> dict[str, Any]:
    stated = {name: _plain(value) for name, value in asdict(passage).items() if name != "id"}
    return stated | {"spans": [asdict(span) for span in spans]}


def _read_evidence(fields: Mapping[str, Any]) -> tuple[Passage | None, tuple[Span, ...]]:
    if "passage" not in fields and "evidence" not in fields:
        return None, ()
    try:
        evidence = _with_whole_numbers({"text": "", **fields.get("evidence", {})})
        spans = tuple(Span(**_with_whole_numbers(span)) for span in evidence.pop("spans", ()))
        for name in ("headings", "lead_ins", "columns", "notes"):
            evidence[name] = tuple(map(str.strip, _listed(evidence.get(name, []))))
        passage = Passage(_text("passage", fields.get("passage", fields["id"])), **evidence)
        text = passage.full_text
        "".join([text, passage.document, *(s.condition + s.value for s in spans)]).encode()
        misplaced = [span.text for span in spans if text[span.start : span.end] != span.text]
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(
            "evidence is not in the form that `rules export` writes: an object with text, "
            "document, page, start, end, headings, lead_ins, columns, notes and spans, "
            "and no other field"
        ) from error
    if misplaced:
        raise InputError(f'the span "{misplaced[0]}" does not stand at its offsets in the evidence')
    return passage, spans


def _with_whole_numbers(stated: Mapping[str, Any]) -> dict[str, Any]:
    places = {
        name: int(_number(f"the evidence's {name}", value))
        for name, value in stated.items()
        if name in ("page", "start", "end") and value is not None
    }
    return {name: value for name, value in stated.items() if value is not None} | places


def _unlinked(stated: Any) -> dict[str, tuple[str, ...]]:
    if not isinstance(stated, dict):
        raise InputError('unlinked must be an object such as {"service": ["sinus closure"]}')
    names = [name for name, condition in schema().conditions.items() if condition.term_kind]
    return {
        _known(name, names, "condition under unlinked"): tuple(
            sorted({_text(name, phrase) for phrase in _listed(phrases)})
        )
        for name, phrases in stated.items()
        if phrases
    }


def _extra(stated: Any) -> dict[str, tuple[str, ...]]:
    try:
        extra = {
            NamedNode(iri).value: tuple(sorted(str(parse_node(value)) for value in _listed(values)))
            for iri, values in stated.items()
        }
    except (AttributeError, SyntaxError, TypeError, ValueError) as error:
        raise InputError(
            "extra is not in the form that `rules export` writes. Give your own property a "
            "bg:field, and use that name as a field of the rule"
        ) from error
    return extra


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _value(condition: Condition, stated: Any) -> Value:
    values = {_single(condition, value) for value in _listed(stated)}
    if condition.many:
        return tuple(sorted(values))
    if len(values) != 1:
        raise InputError(f"{condition.name} takes one value, not {len(values)}")
    return values.pop()


def _single(condition: Condition, value: Any) -> Any:
    name = condition.name
    match condition.value_type:
        case "choice":
            return _choice(name, value, condition.choices)
        case "integer" | "decimal":
            return _number(name, value)
        case "boolean":
            return _choice(name, str(value), ("true", "false")) == "true"
        case "date":
            try:
                return date.fromisoformat(str(value))
            except ValueError as error:
                raise InputError(f'{name} "{value}" is not a date written YYYY-MM-DD') from error
        case "term":
            if condition.term_kind == "service" and isinstance(value, int) and value < 10_000:
                raise InputError(f"{name} {value} may have lost leading zeros; put it in quotes")
            return normal_id(condition.term_kind or "", _text(name, value))
    return _text(name, value)


def _text(name: str, value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int) or not str(value).strip():
        raise InputError(f"{name} must be text, not {json.dumps(value, default=float)[:60]}")
    if re.search(r"[\ud800-\udfff]", str(value)):
        raise InputError(f"{name} holds half of a Unicode character")
    return str(value).strip()


def _number(name: str, value: Any) -> int | Decimal:
    try:
        parsed = Decimal(str(value))
    except InvalidOperation:
        parsed = Decimal("NaN")
    if not parsed.is_finite() or abs(parsed.adjusted()) > 15:
        raise InputError(f"{name} must be a plain number, not {str(value)[:60]!r}")
    return number(parsed)


def _choice(name: str, value: Any, choices: Collection[str]) -> str:
    return _known(re.sub(r"[ -]", "_", _text(name, value).lower()), choices, name)


def _known(word: str, known: Collection[str], what: str) -> str:
    if word not in known:
        close = get_close_matches(word, known, 1)
        advice = f'the nearest is "{close[0]}"' if close else f"use one of {', '.join(known)}"
        raise InputError(f'unknown {what} "{word}"; {advice}')
    return word
