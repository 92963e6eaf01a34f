"""X12 837P and 837D claims. They hold what was billed, never what was paid."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import polars as pl

from .....kg.errors import InputError
from .....kg.files.sheet import FAULT, ROW
from ...lines import ReadingNotes
from ..source import PERSON, SENT, SUBMISSION, Source
from ..values.mouth import tooth_from_fdi
from .rows import ESTIMATE, MINUTES, Cells, frames_of
from .x12_segments import read_segments

COLUMNS = {
    "member_id": "NM1*IL",
    "birth_date": "DMG",
    "claim_id": "CLM01",
    "line": "LX",
    "service_date": "DTP*472",
    "service_end": "DTP*472",
    "code": "SV101 or SV301",
    "modifiers": "SV101 or SV301",
    "units": "SV104 or SV306",
    "billed": "SV102 or SV302",
    "provider_id": "NM1*85",
    "rendering_provider_id": "NM1*82",
    "tooth": "TOO02",
    "surface": "TOO03",
    "quadrant": "SV304",
    "place": "CLM05, SV105 or SV303",
    "prior_auth": "REF*G1",
    "diagnoses": "HI",
    "frequency": "CLM05",
    "original_claim_id": "REF*F8",
}
_DIAGNOSIS_SYSTEMS = {"BK": "ICD9:", "BF": "ICD9:", "ABK": "ICD10:", "ABF": "ICD10:"}
_PADDING = [""] * 20
# The guides allow 12 diagnoses and 32 teeth.
MAX_LIST_CHARACTERS = 2_000


def open_x12(path: Path, notes: ReadingNotes) -> Source:
    def frames() -> Iterator[pl.DataFrame]:
        return frames_of(_Parser(path, notes).lines(), [*COLUMNS, SENT, PERSON])

    notes.fixed_layouts.add(str(path))
    return Source(str(path), COLUMNS, frames, "segment", is_standard=True, reuses_claim_ids=True)


@dataclass
class _Level:
    """A billing provider, subscriber or patient loop."""

    kind: str = ""
    id: str = ""
    first_name: str = ""
    birth_date: str = ""


@dataclass
class _Parser:
    path: Path
    notes: ReadingNotes
    _number: int = 0
    _component: str = ":"
    _in_transaction: bool = False
    _sent: str = ""
    _provider: _Level = field(default_factory=_Level)
    _subscriber: _Level = field(default_factory=_Level)
    _level: _Level = field(default_factory=_Level)
    _claim: Cells | None = None
    _line: Cells | None = None
    # The other payers' loops reuse the names of the claim's own segments.
    _in_other_payer: bool = False
    _is_estimate: bool = False
    _lines_in_claim: int = 0
    _done: list[Cells] = field(default_factory=list)

    def lines(self) -> Iterator[Cells]:
        handlers = {
            "ST": self._start_transaction, "BHT": self._heading, "SE": self._end_transaction,
            "HL": self._start_level, "NM1": self._name, "DMG": self._demographics,
            "CLM": self._start_claim, "HI": self._diagnoses, "SBR": self._other_payer,
            "DTP": self._date, "REF": self._reference, "LX": self._start_line,
            "SV1": self._professional_service, "SV2": self._institutional_service,
            "SV3": self._dental_service, "TOO": self._tooth,
        }  # fmt: skip
        for delimiters, segments in read_segments(self.path):
            self._component, element = delimiters.component, delimiters.element
            for number, segment in enumerate(segments, self._number + 1):
                self._number = number
                if handle := handlers.get(segment.partition(element)[0]):
                    handle(segment.split(element) + _PADDING)
            yield from self._done
            self._done.clear()
        self._require_closed()

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self.path}, segment {self._number}: {cause}")

    def _require_closed(self) -> None:
        if self._in_transaction:
            raise self._refusal(
                "a transaction has no SE segment, so it is cut short. Copy it again."
            )

    def _require_short(self, listed: str, what: str) -> None:
        if len(listed) > MAX_LIST_CHARACTERS:
            raise self._refusal(
                f"{what} are past the limit of {MAX_LIST_CHARACTERS:,} characters. Mend the claim."
            )

    def _start_transaction(self, e: list[str]) -> None:
        self._require_closed()
        if e[1] != "837":
            raise self._refusal(f"this is an X12 {e[1][:10]}, not claims. Give an 837P or 837D.")
        self._in_transaction = True
        self._provider, self._subscriber, self._level = _Level(), _Level(), _Level()

    def _heading(self, e: list[str]) -> None:
        self._sent = e[4] + e[5].ljust(6, "0")

    def _end_transaction(self, e: list[str]) -> None:
        self._end_claim()
        self._in_transaction = False

    def _start_level(self, e: list[str]) -> None:
        self._end_claim()
        self._level = _Level(e[3])
        if e[3] == "20":
            self._provider, self._subscriber = self._level, _Level()
        elif e[3] == "22":
            self._subscriber = self._level

    def _name(self, e: list[str]) -> None:
        if self._claim is None:
            if (self._level.kind, e[1]) in (("20", "85"), ("22", "IL"), ("23", "QC")):
                self._level.id, self._level.first_name = e[9].strip(), e[4].strip().upper()
        elif e[1] == "82" and not self._in_other_payer:
            (self._line or self._claim)["rendering_provider_id"] = e[9]

    def _demographics(self, e: list[str]) -> None:
        if self._claim is None:
            self._level.birth_date = e[2]

    def _start_claim(self, e: list[str]) -> None:
        self._end_claim()
        place, _, frequency, *_ = e[5].split(self._component) + _PADDING
        patient, member = self._level, self._subscriber.id
        if member and patient.kind == "23":
            # A dependant has no id of their own. Twins differ by name, namesakes by birth date.
            member = f"{member}/{patient.first_name}/{patient.birth_date}"
        self._in_other_payer, self._lines_in_claim = False, 0
        self._is_estimate = e[19] == "PB"
        self._claim = {
            ROW: self._number,
            SUBMISSION: self._number,
            SENT: self._sent,
            PERSON: patient.first_name,
            "member_id": member,
            "birth_date": patient.birth_date,
            "claim_id": e[1],
            "place": place,
            "frequency": frequency,
            "provider_id": self._provider.id,
            # The guides leave the rendering provider out when it is the billing provider.
            "rendering_provider_id": self._provider.id,
            "diagnoses": "",
        }

    def _diagnoses(self, e: list[str]) -> None:
        if self._claim is None:
            return
        # Some senders part the qualifier from its code as if they were two elements.
        parts = [
            part for element in e[1:] if element for part in element.split(self._component)[:2]
        ]
        for qualifier, code in pairwise(parts):
            if qualifier in _DIAGNOSIS_SYSTEMS and code:
                self._claim["diagnoses"] += f"|{_DIAGNOSIS_SYSTEMS[qualifier]}{code}"
        self._require_short(self._claim["diagnoses"], "a claim's diagnoses")

    def _other_payer(self, e: list[str]) -> None:
        self._in_other_payer = self._claim is not None

    def _date(self, e: list[str]) -> None:
        if e[1] == "472" and self._claim is not None:
            first, _, last = e[3].partition("-") if e[2] == "RD8" else (e[3], "", "")
            (self._line or self._claim).update(service_date=first, service_end=last)

    def _reference(self, e: list[str]) -> None:
        # REF04 marks a number that another payer gave.
        if self._claim is None or self._in_other_payer or e[4]:
            return
        if e[1] == "G1":
            (self._line or self._claim)["prior_auth"] = e[2]
        elif e[1] == "F8" and self._claim["frequency"] in ("7", "8"):
            self._claim["original_claim_id"] = e[2]

    def _start_line(self, e: list[str]) -> None:
        self._end_line()
        if self._claim is None:
            raise self._refusal("a service line stands outside any claim. Its CLM is missing.")
        self._in_other_payer = False
        self._line = {**self._claim, ROW: self._number, "line": e[1]}

    def _service(self, e: list[str], units: str, place: str) -> Cells:
        if self._line is None or "code" in self._line:
            raise self._refusal("a service has no LX segment before it. Export the file again.")
        _, code, *modifiers = [*e[1].split(self._component), ""]
        line = self._line
        line["code"], line["modifiers"] = code, "|".join(modifiers[:4])
        line["billed"], line["units"], line["place"] = e[2], units, place or line["place"]
        return line

    def _professional_service(self, e: list[str]) -> None:
        in_minutes = e[3] == "MJ"
        if in_minutes:
            self.notes.remark(MINUTES)
        self._service(e, "1" if in_minutes else e[4], e[5])

    def _dental_service(self, e: list[str]) -> None:
        self._service(e, e[6], e[3])["quadrant"] = e[4].replace(self._component, "|")

    def _institutional_service(self, e: list[str]) -> None:
        raise self._refusal("this is an institutional claim (837I). Give an 837P or 837D.")

    def _tooth(self, e: list[str]) -> None:
        if self._line is None:
            return
        tooth = e[2] if e[1] == "JP" else tooth_from_fdi(e[2]) if e[1] == "JO" else None
        if tooth is None:
            self._line[FAULT] = f'TOO "{e[1]}*{e[2]}" is not a tooth in a known numbering. Use JP'
            return
        surfaces = "".join(sorted(e[3].replace(self._component, "")))
        if "tooth" in self._line:
            tooth = f"{self._line['tooth']}|{tooth}"
            self._require_short(tooth, "a line's teeth")
            # A line has one set of surfaces, which is unknown if its teeth differ.
            surfaces = surfaces if surfaces == self._line["surface"] else ""
        self._line["tooth"], self._line["surface"] = tooth, surfaces

    def _end_line(self) -> None:
        if self._line is None:
            return
        if self._is_estimate:
            self.notes.lines_read += 1
            self.notes.leave_out(ESTIMATE, 1)
        else:
            self._done.append(self._line)
        self._line = None
        self._lines_in_claim += 1

    def _end_claim(self) -> None:
        self._end_line()
        if self._claim is not None and not self._lines_in_claim:
            self._done.append({**self._claim, FAULT: "the claim has no service line. Add its LX"})
        self._claim = None
