"""Rules in the exchange format, for tests."""

import json

from benefitgraph.kg.files.rule_records import rule_from_record


def cap(rule_id="r1", **fields):
    base = {"id": rule_id, "type": "service_limitation", "service": ["D1110"], "max_units": 2}
    return {name: value for name, value in (base | fields).items() if value is not None}


def cap_rule(rule_id="r1", **fields):
    return rule_from_record(cap(rule_id, **fields))


def write_lines(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path
