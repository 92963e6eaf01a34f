"""The service lines of a FHIR claim: codes, dates, money and teeth."""

from collections.abc import Iterator
from decimal import Decimal

from .....kg.files.sheet import FAULT
from ..values.cell import Remark
from ..values.mouth import tooth_from_fdi
from .fhir_resources import Json, codes, codings, many, one, text
from .rows import MINUTES, Cells

_BILLING_SYSTEMS = ("cpt", "hcpcs", "cdt")
_FDI_SYSTEMS = ("fdi", "ex-tooth", "iso3950", "iso-3950")
_UNIVERSAL_SYSTEMS = ("universal", "adatoothnumber", "ada.org/tooth")
_FDI_AREAS = {
    **{digit: f"{digit}0" for digit in "1234"},
    **{primary: f"{digit}0" for primary, digit in zip("5678", "1234", strict=True)},
    **{area: area for area in ("10", "20", "30", "40", "01", "02", "00", "0")},
}
_MINUTE_UNITS = {"min", "mj", "minute", "minutes"}


def lines_of(claim: Json, remark: Remark) -> Iterator[tuple[Json, Cells]]:
    """Each line with its item. An item that only groups others gives a line for each of them."""
    items = many(claim, "item")
    for position, item in enumerate(items, 1):
        shared = {**_dates(claim, item), "place": _place(item, remark)}
        shared |= _site(claim, item, remark)
        number = text(item, "sequence") or str(position)
        services = _services(item, ("detail", "subDetail"))
        for part, service in enumerate(services, 1):
            line = number if len(services) == 1 else f"{number}{part:03}"
            cells = {**shared, **_service(service, remark), "line": line}
            if claim["resourceType"] == "ExplanationOfBenefit":
                is_whole_claim = len(items) == len(services) == 1
                cells |= _payment(service, many(claim, "total") if is_whole_claim else [], cells)
            yield item, cells


def _services(item: Json, levels: tuple[str, ...]) -> list[Json]:
    parts = many(item, levels[0]) if levels else []
    if not parts or _code(item).lower() not in ("", "group"):
        return [item]
    return [service for part in parts for service in _services(part, levels[1:])]


def _code(item: Json) -> str:
    found = codings(one(item, "productOrService"))
    billing = [code for system, code in found if any(name in system for name in _BILLING_SYSTEMS)]
    return next(iter(billing or [code for system, code in found if "absent" not in system]), "")


def _service(item: Json, remark: Remark) -> Cells:
    units = text(item, "quantity", "value")
    billed = text(item, "net", "value")
    if not billed and (price := text(item, "unitPrice", "value")):
        try:
            billed = str(Decimal(price) * Decimal(units or 1) * Decimal(text(item, "factor") or 1))
        except ArithmeticError:
            billed = price  # the cell's own parser says what is wrong
    if {text(item, "quantity", name).lower() for name in ("code", "unit")} & _MINUTE_UNITS:
        remark(MINUTES)
        units = "1"
    modifiers = [code for concept in many(item, "modifier") for code in codes(concept)[:1]]
    return {"code": _code(item), "modifiers": "|".join(modifiers), "units": units, "billed": billed}


def _payment(item: Json, totals: list[Json], cells: Cells) -> Cells:
    """A claim's totals are not shared out among several lines."""
    entries = many(item, "adjudication")
    amounts = {
        code: text(entry, "amount", "value")
        for entry in (*totals, *entries)
        for code in codes(one(entry, "category"))
        if text(entry, "amount", "value")
    }
    parts = [amounts[code] for code in ("paidtoprovider", "paidtopatient") if code in amounts]
    paid = amounts.get("benefit") or next(iter(parts), "")
    if "benefit" not in amounts and len(parts) == 2:
        try:
            paid = str(Decimal(parts[0]) + Decimal(parts[1]))
        except ArithmeticError:
            paid = "+".join(parts)
    reasons = {
        code for e in entries for part in ("category", "reason") for code in codes(one(e, part))
    }
    is_denied = "denied" in reasons or ("denialreason" in reasons and not paid.strip("0."))
    billed = cells["billed"] or amounts.get("submitted")
    return {"amount": paid, "billed": billed, "status": "denied" if is_denied else ""}


def _dates(claim: Json, item: Json) -> Cells:
    if day := text(item, "servicedDate"):
        return {"service_date": day}
    period = one(item, "servicedPeriod") or one(claim, "billablePeriod")
    first, last = text(period, "start")[:10], text(period, "end")[:10]
    if last and last != first and not one(item, "servicedPeriod"):
        return {"service_date": ""}  # a billing period may be a whole month
    return {"service_date": first, "service_end": last}


def _place(item: Json, remark: Remark) -> str:
    found = codings(one(item, "locationCodeableConcept"))
    for system, code in found:
        if not system or "place" in system:
            return code
    if found:
        remark("FHIR places that are not CMS place-of-service codes are unknown.")
    return ""


def _site(claim: Json, item: Json, remark: Remark) -> Cells:
    """The same number is another tooth in another system, so the system must be stated."""
    concepts = [one(item, "bodySite")]
    for entry in many(claim, "supportingInfo"):
        linked = item.get("informationSequence")
        is_linked = isinstance(linked, list) and entry.get("sequence") in linked
        if is_linked and "additionalbodysite" in codes(one(entry, "category")):
            concepts.append(one(entry, "code"))
    teeth, areas, cells = [], [], {}
    for concept in concepts:
        for system, code in codings(concept):
            if any(name in system for name in _UNIVERSAL_SYSTEMS):
                teeth.append(code)
            elif "oralcavity" in system:
                areas.append(code)
            elif not any(name in system for name in _FDI_SYSTEMS):
                continue
            elif code in _FDI_AREAS:
                areas.append(_FDI_AREAS[code])
            elif tooth := tooth_from_fdi(code):
                teeth.append(tooth)
            else:
                cells[FAULT] = (
                    f'item.bodySite "{code[:20]}" is not a tooth in FDI numbering. Mend it'
                )
            break
        else:
            if codings(concept):
                remark("FHIR body sites not stated to be FDI or universal teeth are unknown.")
    surfaces = [
        code
        for concept in many(item, "subSite")
        for system, code in codings(concept)[:1]
        if "surface" in system or (teeth and code.isalpha())
    ]
    # FDI's V, for vestibular, is the facial surface.
    cells["surface"] = "".join(surfaces).upper().replace("V", "F")
    return cells | {"tooth": "|".join(teeth), "quadrant": "|".join(areas)}
