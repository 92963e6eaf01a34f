"""One DuckDB query for each rule, as an analyst would write them.

They do less than a check: refused lines use up a cap, and nothing is explained.
"""

from pathlib import Path

import duckdb


def check(rules: list[dict], claims: Path, out: Path) -> None:
    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        age = "date_sub('year', birth_date, service_date) AS age"
        db.execute(
            f"CREATE TABLE lines AS SELECT * REPLACE (code::TEXT AS code), {age} FROM '{claims}'"
        )
        db.execute("CREATE TABLE found (claim_id TEXT, line INT, rule_id TEXT)")
        for rule in rules:
            db.execute(
                f"INSERT INTO found SELECT claim_id, line, '{rule['id']}' FROM {_query(rule)}"
            )
        db.execute(f"COPY found TO '{out}'")


def _query(rule: dict) -> str:
    def listed(name: str) -> str:
        return "(" + ", ".join(f"'{code}'" for code in rule[name]) + ")"

    if rule["type"] == "mutual_exclusion":
        sides = ("not_payable_service", "payable_service")
        refused, payable = (f"(FROM lines WHERE code IN {listed(side)})" for side in sides)
        return f"{refused} SEMI JOIN {payable} USING (member_id, service_date)"
    named = f"lines WHERE code IN {listed('service')} AND age >= {rule.get('min_age', 0)}"
    if "max_units" in rule:
        keys = ", ".join(["member_id", *rule.get("per", ())]).replace("provider", "provider_id")
        window = f"ORDER BY service_date RANGE INTERVAL {rule['period_amount']} MONTHS PRECEDING"
        return f"{named} QUALIFY count(*) OVER (PARTITION BY {keys} {window}) > {rule['max_units']}"
    if "max_amount" in rule:
        window = "PARTITION BY member_id, year(service_date) ORDER BY service_date, claim_id, line"
        return f"{named} QUALIFY sum(amount) OVER ({window}) > {rule['max_amount']}"
    return f"{named} AND age {'<=' if rule['type'] == 'non_coverage' else '>'} {rule['max_age']}"
