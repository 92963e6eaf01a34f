"""Results of the real engine on rules and lines that are written out in a test."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benefitgraph.kg.sentence import sentence
from benefitgraph.reasoning.claims.lines import ReadingNotes
from benefitgraph.reasoning.claims.results import CheckResult, RuleNote
from benefitgraph.reasoning.claims.running import check_locally, gather
from benefitgraph.reasoning.claims.wording import policy_words
from checking import frame, line, plan_of, rule
from random_claims import TERMS

ONCE_A_YEAR = rule("yearly", max_units=1, period_amount=1, period_unit="year")
NO_FILLINGS = rule("fillings", "non_coverage", service=["B200"])
ADULTS_ONLY = rule("adults", service=["B201"], min_age=21)
NEEDS_RECORDS = rule("records", service=["A150"], requires=["documentation"])
UNLINKED = rule("unlinked", "non_coverage", service=[], unlinked={"service": ["sinus lift"]})
RULES = [ONCE_A_YEAR, NO_FILLINGS, ADULTS_ONLY, NEEDS_RECORDS, UNLINKED]


def paid(cents, day="2025-01-10", code="A101", provider="P1", **cells):
    return line(day, code, amount_cents=cents, provider_id=provider, **cells)


LINES = [
    paid(5000),
    paid(6010, "2025-03-05"),  # past the cap
    paid(12007, "2025-03-20", "B200", "P2"),  # not covered
    paid(90000, "2025-04-01", "B201"),  # the age is unknown
    paid(3000, "2025-04-02", "A150", "P2"),  # needs records
    paid(700, "2025-05-01", "Z999"),  # no rule names it
    paid(700, "2025-05-01", "Z999"),  # and billed again
]


def result_of(rules=RULES, lines=LINES, *, policy="dental", notes=None, **options):
    plan = plan_of(rules, **options)
    scratch = TemporaryDirectory()
    files = Path(scratch.name, "findings.parquet"), Path(scratch.name, "duplicates.parquet")
    batches = [frame(lines)] if lines else []
    totals = gather(plan, check_locally(plan, batches), *files, lambda *_: None)
    return CheckResult(
        policy=policy,
        revision="42",
        options=plan.options,
        claim_files=(Path("claims.csv"),),
        notes=notes or ReadingNotes(lines_read=len(lines)),
        rules={r.id: RuleNote(sentence(r, TERMS), r.status, *policy_words(r)) for r in rules},
        not_checked=plan.not_checked,
        lines_judged=totals.lines_judged,
        by_provider=totals.by_provider,
        by_code=totals.by_code,
        findings_file=files[0],
        duplicates_file=files[1],
        scratch=scratch,
    )
