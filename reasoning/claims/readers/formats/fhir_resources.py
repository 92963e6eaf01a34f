"""Finds the resources in FHIR JSON, and the parties that they refer to."""

import json
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from .....kg.errors import InputError
from .....kg.files.streams import open_text

Json = dict[str, Any]

MAX_JSON_CHARACTERS = 500_000_000
_HEAD_CHARACTERS = 4_000_000
_MOST_NESTED_BUNDLES = 10


def is_ndjson(path: Path) -> bool:
    if {".ndjson", ".jsonl"} & {suffix.lower() for suffix in path.suffixes}:
        return True
    with open_text(path) as stream:
        first, _, rest = stream.read(_HEAD_CHARACTERS).strip().partition("\n")
    return first.startswith("{") and first.rstrip().endswith("}") and rest.lstrip().startswith("{")


def read_resources(
    path: Path, *, by_line: bool
) -> Iterator[tuple[int, Json | str, dict[str, Json]]]:
    """Each resource, or why it is unreadable, with its number and its Bundle's entries by URL."""
    with open_text(path) as stream:
        if by_line:
            for number, text in enumerate(stream.lines(), 1):
                if text.strip():
                    for resource, entries in _unpack(_parse(text, by_line=True), {}):
                        yield number, resource, entries
            return
        text = stream.read(MAX_JSON_CHARACTERS + 1)
    if len(text) > MAX_JSON_CHARACTERS:
        raise InputError(
            f"{path} is past the limit of 500 MB for one JSON value. Give it as NDJSON."
        )
    document = _parse(text, by_line=False)
    if isinstance(document, str):
        raise InputError(f"{path}: {document}.")
    documents = document if isinstance(document, list) else [document]
    found = chain.from_iterable(_unpack(d if isinstance(d, dict) else None, {}) for d in documents)
    for number, (resource, entries) in enumerate(found, 1):
        yield number, resource, entries


def _parse(text: str, *, by_line: bool) -> Json | list | str | None:
    """Numbers stay text, so that money is exact. Gives the cause if the text is not JSON."""
    try:
        document = json.loads(text, parse_float=str, parse_int=str)
    except json.JSONDecodeError as error:
        place = f"column {error.colno}" if by_line else f"line {error.lineno}, column {error.colno}"
        return f"not valid JSON at {place} ({error.msg}). Export it again"
    except RecursionError:
        return "the JSON is nested too deeply to be FHIR"
    return document if isinstance(document, dict | list) else None


def _unpack(
    resource: object, entries: dict[str, Json], depth: int = 0
) -> Iterator[tuple[Json | str, dict[str, Json]]]:
    if isinstance(resource, str):
        yield resource, entries
    elif not isinstance(resource, dict) or not isinstance(resource.get("resourceType"), str):
        yield "it has no resourceType, so it is not FHIR. Give other claims as a table", entries
    elif resource["resourceType"] != "Bundle":
        yield resource, entries
    elif depth == _MOST_NESTED_BUNDLES or not isinstance(resource.get("entry") or [], list):
        yield (
            "the Bundle's entry is not a list, or Bundles are nested past the limit of 10",
            entries,
        )
    else:
        held = [e for e in many(resource, "entry") if isinstance(e.get("resource"), dict)]
        entries = {text(entry, "fullUrl"): entry["resource"] for entry in held}
        entries.pop("", None)
        for entry in held:
            yield from _unpack(entry["resource"], entries, depth + 1)


def one(element: Json, *names: str) -> Json:
    """The object down a path of names, or an empty one."""
    for name in names:
        child = element.get(name)
        element = child if isinstance(child, dict) else {}
    return element


def many(element: Json, name: str) -> list[Json]:
    children = element.get(name)
    if isinstance(children, list):
        return [child for child in children if isinstance(child, dict)]
    return [children] if isinstance(children, dict) else []


def text(element: Json, *names: str) -> str:
    value: object = element
    for name in names:
        if not isinstance(value, dict) or (value := value.get(name)) is None:
            return ""
    written = str(value)
    # JSON can spell half a character, which UTF-8 cannot hold.
    return written if written.isascii() else written.encode(errors="replace").decode()


def codings(concept: Json) -> list[tuple[str, str]]:
    """The system, in lower case, and the code of each coding."""
    found = ((text(c, "system").lower(), text(c, "code")) for c in many(concept, "coding"))
    return [(system, code) for system, code in found if code]


def codes(concept: Json) -> list[str]:
    return [code for _, code in codings(concept)]


def identifier(resource: Json, *preferred: str) -> str:
    """The value of the identifier with a preferred type or system, else of the first."""
    identifiers = many(resource, "identifier")
    for wanted in preferred:
        for candidate in identifiers:
            if wanted in codes(one(candidate, "type")) or text(candidate, "system").endswith(
                wanted
            ):
                return text(candidate, "value")
    return text(identifiers[0], "value") if identifiers else ""


def resolve(reference: Json, owner: Json, entries: Mapping[str, Json]) -> tuple[str, Json]:
    """The id of what a reference points to, and the resource if it is at hand."""
    url = text(reference, "reference")
    if url.startswith("#"):
        # A contained id means nothing outside its owner: many claims call their patient "p1".
        target = next((c for c in many(owner, "contained") if text(c, "id") == url[1:]), {})
        name = next(iter(many(target, "name")), {})
        given = name.get("given")
        parts = [text(name, "family"), *(given[:1] if isinstance(given, list) else [])]
        parts = [str(part) for part in (*parts, text(target, "birthDate")) if part]
        by_name = "/".join(parts).upper() if len(parts) == 3 else text(target, "name") * (not name)
        local = f"{text(owner, 'id') or identifier(owner)}{url}"
        return identifier(target, "um", "MB", "us-npi") or by_name or local, target
    target = entries.get(url, {})
    if "?" in url:  # Patient?identifier=system|value
        return url.rpartition("=")[2].rpartition("|")[2], target
    last_part = url.partition("/_history")[0].rpartition("/")[2].removeprefix("urn:uuid:")
    return text(target, "id") or last_part or text(reference, "identifier", "value"), target
