"""Which header of a table is which of our columns."""

import re
from collections.abc import Mapping, Sequence

from ....kg.errors import InputError
from ....kg.files.tables import header_key

_NUMBER = "(id|identifier|number|num|nbr|no)"
_CODE = "(code|cd)"
_DATE = "(date|dt)"
_AMOUNT = "(amount|amt)"
_SERVICE = "(service|svc|srvc|serv)"
_CLAIM = "(claim|clm)"
_START = f"(start|begin|from|eff|effective|effectivefrom){_DATE}?"
_END = f"(end|to|thru|through|term|termination|effectiveto){_DATE}?"
_UNTIL = "(to|thru|through|end)"
_SPAN = "(coverage|eligibility|elig|enrollment|enrolment|valid)?"
_PROGRAM = "program(me)?"
_DIAGNOSIS = "(diagnosis|diag|dx|dgns|icd(9|10)?(cm)?(diagnosis|diag|dx|dgns)?)"

# Patterns for headers in lower case without spaces or punctuation, best first. Our own name for
# a column comes before them all. "Subscriber ID" is not here, since a family shares it, nor is
# "Allowed", which is not what was paid.
_PERSON = {
    "member_id": (
        f"(member|mbr|memb|mem){_NUMBER}",
        f"(patient|pat|pt|recipient|recip|beneficiary|bene|enrollee|client|person){_NUMBER}",
        f"(medicaid|medicare|desynpuf){_NUMBER}|mbi|hicn|mrn",
        "member|patient",
    ),
    "birth_date": (
        f"(member|mbr|patient|pat|pt|bene|recipient)?(dob|birth{_DATE}|dateofbirth|birthday|born)",
    ),
    "diagnoses": (
        rf"(primary|principal|secondary|other|line|claim)?{_DIAGNOSIS}(codes?|cd)?\d{{0,2}}"
        rf"{_CODE}?|diagnoses\d*",
    ),
    "diagnosis_system": (f"{_DIAGNOSIS}{_CODE}?(version|system|ind|indicator|vrsncd)",),
    "programs": (rf"{_PROGRAM}s?{_CODE}?\d?",),
    "risk_categories": (r"risk(category|categories|cat|group|level)?\d?",),
}
CLAIM_HEADERS: dict[str, tuple[str, ...]] = {
    **_PERSON,
    "service_date": (
        f"dos|dateofservice|{_SERVICE}{_DATE}",
        f"(line)?({_SERVICE}|dos|dateofservice){_DATE}?(from|start|begin){_DATE}?|fdos"
        f"|(from|first|begin)(dos|dateofservice|{_SERVICE}{_DATE})",
        f"(procedure|proc|treatment|visit|encounter){_DATE}|{_CLAIM}?from{_DATE}",
        "date",
    ),
    "service_end": (
        f"(line)?({_SERVICE}|dos|dateofservice){_DATE}?{_UNTIL}{_DATE}?|tdos|ldos"
        f"|({_UNTIL}|last)(dos|dateofservice|{_SERVICE}{_DATE})",
        f"{_CLAIM}?(to|thru|through){_DATE}",
    ),
    "code": (
        f"(procedure|proc|prcdr|{_SERVICE}|billing){_CODE}",
        f"(cpt4?|hcpcs?|cdt|ada)(cpt|hcpcs?|cdt)?(procedure|proc)?{_CODE}?",
        "procedure|proc",
    ),
    "claim_id": (f"{_CLAIM}(control)?{_NUMBER}", "icn|tcn|dcn", "claim"),
    "line": (f"({_CLAIM}|{_SERVICE})?(line|ln)(item|seq)?{_NUMBER}?",),
    "units": (
        "paid(units|qty|quantity)|(units|qty|quantity)paid",
        f"({_SERVICE}|line)?(units?|qty|quantity)(count|cnt|ofservice)?|daysorunits",
        "(billed|submitted)(units|qty|quantity)|(units|qty|quantity)billed",
    ),
    "amount": (
        f"(line|plan|insurance|ins|net)?(paid|pd|payment|pmt){_AMOUNT}?|{_AMOUNT}(paid|pd)",
        f"totalpaid{_AMOUNT}?|amt",
    ),
    "billed": (
        f"(line)?(billed|charged?|charges|chrg|submitted){_AMOUNT}|{_AMOUNT}(billed|charged|submitted)"
        "|(line|billed|submitted)?charge[sd]?",
        "fee|total(billed|charges?)",
    ),
    "provider_id": (
        f"(billing|bill|blg)(provider|prov|prvdr)?({_NUMBER}|npi)",
        f"(provider|prov|prvdr)({_NUMBER}|npi)",
        "npi",
        "(billing)?provider",
    ),
    "rendering_provider_id": (
        f"(rendering|rend|rndrg|servicing|performing|treating)(provider|prov|prvdr)?({_NUMBER}|npi)",
        "(rendering|servicing|performing|treating)provider",
    ),
    "tooth": (f"(tooth|teeth|tth)({_NUMBER}|{_CODE}|numbers)?",),
    "surface": (rf"(tooth)?(surfaces?|surf){_CODE}?\d?",),
    "quadrant": (f"(quadrant|quad){_CODE}?", f"(areaof)?oralcavity(area|designation)?{_CODE}?"),
    "arch": (f"arch{_CODE}",),
    "place": (f"(pos|placeof{_SERVICE}|placeoftreatment){_CODE}?",),
    "prior_auth": (
        f"(prior|pre)?(auth|authori[sz]ation)({_NUMBER}|{_CODE})?|pa{_NUMBER}?|priorapproval{_NUMBER}?",
    ),
    "status": (f"({_CLAIM})?linestatus{_CODE}?", f"({_CLAIM}|payment|paid)?status{_CODE}?"),
    "modifiers": (
        rf"(procedure|proc|cpt|hcpcs)?{_CODE}?(modifiers?|mods?|mdfr){_CODE}?\d?{_CODE}?",
    ),
    "original_claim_id": (f"(original|orig|replaces|replaced){_CLAIM}{_NUMBER}?|replaces",),
    "frequency": (f"{_CLAIM}(frequency|freq)(type)?{_CODE}?|(frequency|resubmission){_CODE}",),
}
# "Frequency" alone means too many things to be taken by name.
_ONLY_BY_PATTERN = {"frequency"}
MEMBER_HEADERS: dict[str, tuple[str, ...]] = {
    **_PERSON,
    "member_id": (*_PERSON["member_id"], "id"),
    "start_date": (_SPAN + _START,),
    "end_date": (_SPAN + _END,),
    "program_start": (f"{_PROGRAM}s?{_START}",),
    "program_end": (f"{_PROGRAM}s?{_END}",),
    "risk_start": (f"risk(category|categories)?{_START}",),
    "risk_end": (f"risk(category|categories)?{_END}",),
    "diagnosis_date": (f"({_DIAGNOSIS}|diagnoses|onset)({_DATE}|{_START})|diagnosedon",),
}

# These may be spread over several columns, such as Mod 1 to Mod 4.
LIST_COLUMNS = {"diagnoses", "modifiers", "programs", "risk_categories", "surface"}
_UNIT_IN_BRACKETS = re.compile(r"\((usd|us\$|\$|[ymd/.-]+)\)", re.IGNORECASE)


class ColumnMap:
    """The user's `--map`: for a column of ours, its header, or "" to leave the column out."""

    def __init__(self, pairs: Mapping[str, str]) -> None:
        names = {header_key(name): name for name in (*CLAIM_HEADERS, *MEMBER_HEADERS)}
        self.headers: dict[str, str] = {}
        for ours, theirs in pairs.items():
            if header_key(ours) not in names:
                ours, theirs = theirs, ours
            if header_key(ours) not in names:
                raise InputError(
                    f'--map "{theirs}={ours}": neither side is a column of ours. '
                    f"Write COLUMN=HEADER, with one of: {', '.join(names.values())}."
                )
            self.headers[names[header_key(ours)]] = theirs
        self._unseen = {name for name, header in self.headers.items() if header}

    def locate(
        self, headers: Sequence[str], patterns: Mapping[str, Sequence[str]]
    ) -> dict[str, list[int]]:
        """The positions of each column that the headers have."""
        found: dict[str, list[int]] = {}
        if not self.headers and {*headers} <= patterns.keys() - _ONLY_BY_PATTERN:
            # Our own names, which spare the time that the patterns take to compile.
            for position, name in enumerate(headers):
                if name in LIST_COLUMNS or name not in found:
                    found.setdefault(name, []).append(position)
            return found
        for name, wanted in self.headers.items():
            keys = {header_key(part) or part for part in (wanted, *wanted.split("|"))}
            at = [
                n
                for n, header in enumerate(headers)
                if header and (header_key(header) or header) in keys
            ]
            if name in patterns and (at or not wanted):
                found[name] = at if name in LIST_COLUMNS else at[:1]
        taken = {position for positions in found.values() for position in positions}
        free = {
            position: header_key(_UNIT_IN_BRACKETS.sub("", header))
            for position, header in enumerate(headers)
            if header and position not in taken and len(header) < 100
        }
        for name, usual in patterns.items():
            if name not in found:
                found[name] = _match(name, usual, free)
                free = {at: key for at, key in free.items() if at not in found[name]}
        return {name: positions for name, positions in found.items() if positions}

    def note_used(self, columns: Mapping[str, Sequence[int]], headers: Sequence[str]) -> None:
        for name in self._unseen & columns.keys():
            if header_key(headers[columns[name][0]]) in header_key(self.headers[name]):
                self._unseen.discard(name)

    def refuse_unused(self) -> None:
        if self._unseen:
            name = min(self._unseen)
            raise InputError(
                f'--map "{name}={self.headers[name]}": no input table has the header '
                f'"{self.headers[name]}". Check its spelling.'
            )


def _match(name: str, usual: Sequence[str], keys: Mapping[int, str]) -> list[int]:
    ranked = list(usual) if name in _ONLY_BY_PATTERN else [header_key(name), *usual]
    if name == "amount":  # beside "Paid", a bare "Amount" is the charge
        ranked[:2] = ranked[1::-1]
    matches = [at for pattern in ranked for at, key in keys.items() if re.fullmatch(pattern, key)]
    return sorted(set(matches)) if name in LIST_COLUMNS else matches[:1]
