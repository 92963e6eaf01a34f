"""Finds the resources in FHIR JSON, and the parties that they refer to."""

from collections.abc import Iterator, Mapping
from typing import Any

from .json_values import Fault, JsonFile, encodable

Json = dict[str, Any]

_MOST_NESTED_BUNDLES = 10


def read_resources(file: JsonFile) -> Iterator[tuple[int, Json | Fault, dict[str, Json]]]:
    """Each resource with its line or its number, and its Bundle's entries by URL."""
    found = ((line, *each) for line, value in file.values() for each in _unpack(value, {}))
    for number, (line, resource, entries) in enumerate(found, 1):
        yield line if file.by_line else number, resource, entries


def _unpack(
    resource: object, entries: dict[str, Json], depth: int = 0
) -> Iterator[tuple[Json | Fault, dict[str, Json]]]:
    if isinstance(resource, Fault):
        yield resource, entries
    elif not isinstance(resource, dict) or not isinstance(resource.get("resourceType"), str):
        yield Fault("it has no resourceType, so it is not FHIR. Give it in another file"), entries
    elif resource["resourceType"] != "Bundle":
        yield resource, entries
    elif depth == _MOST_NESTED_BUNDLES or not isinstance(resource.get("entry") or [], list):
        cause = "the Bundle's entry is not a list, or Bundles are nested past the limit of 10"
        yield Fault(cause), entries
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
    return encodable(str(value))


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
