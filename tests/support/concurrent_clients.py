"""Clients that read, and add one to the same few counters by every way of writing."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from benefitgraph.api import BenefitGraph
from rule_records import cap
from serving import Client

COUNTERS = 3
RULES = "/api/policies/counters/rules"
CLAIM = {
    "lines": [{"member_id": "m", "service_date": "2025-01-01", "code": "D1110"}],
    "include_proposed": True,
}


@dataclass
class Tally:
    requests: Counter
    # How long each request took, by kind.
    seconds: dict
    failures: list
    acknowledged: int
    stored: int


def run_clients(owner, folder, *, clients, goes_on):
    """One more writer opens `folder` itself, as the command line does beside a server."""
    owner.post(RULES, json=[cap(f"c{n}", max_units=1) for n in range(COUNTERS)], status=200)
    with ThreadPoolExecutor(clients + 1) as pool:
        beside = pool.submit(_write_beside, folder, goes_on)
        logs = pool.map(lambda number: _client(owner, number, goes_on), range(clients))
        answers = [answer for log in logs for answer in log]
    requests = Counter((kind, response.status_code) for kind, response in answers)
    requests["beside", 200] = beside.result()
    stored = sum(rule["max_units"] - 1 for rule in owner.get(RULES).json()["items"])
    failures = [response.text for _, response in answers if not response.ok]
    acknowledged = sum(requests[kind, 200] for kind in ("update", "edit", "beside"))
    seconds = {k: [r.elapsed.total_seconds() for kind, r in answers if kind == k] for k in _ACTS}
    return Tally(requests, seconds, failures, acknowledged, stored)


def _client(owner, number, goes_on):
    log, rounds = [], 0
    with Client(owner.url, owner.token) as client:
        while goes_on(rounds):
            kind, act = list(_ACTS.items())[(number + rounds) % len(_ACTS)]
            log.append((kind, act(client, f"c{(number + rounds // 2) % COUNTERS}")))
            rounds += 1
    return log


def _update(client, counter):
    rule = f"rule:counters:{counter}"
    return client.update(
        f"""DELETE {{ {rule} bg:maxUnits ?old }} INSERT {{ {rule} bg:maxUnits ?new }}
        WHERE {{ {rule} bg:maxUnits ?old BIND(?old + 1 AS ?new) }}""",
        status=None,
    )


def _edit(client, counter):
    """An edit that lost a race is refused with 409, and is made again on the new version."""
    while (response := client.get(f"{RULES}/{counter}")).ok:
        rule = response.json()
        edit = {"version": rule["version"], "changes": {"max_units": rule["max_units"] + 1}}
        if (response := client.patch(f"{RULES}/{counter}", json=edit)).status_code != 409:
            break
    return response


_ACTS = {
    "update": _update,
    "query": lambda client, counter: client.get(
        "/sparql", params={"query": f"DESCRIBE rule:counters:{counter}"}
    ),
    "edit": _edit,
    "list": lambda client, _: client.get(RULES),
    "check": lambda client, _: client.post("/api/policies/counters/checks", json=CLAIM),
}


def _write_beside(folder, goes_on):
    graph, rounds = BenefitGraph(folder), 0
    while goes_on(rounds):
        with graph:
            units = graph.rules.get("counters", "c0").get("max_units")
            graph.rules.edit("counters", "c0", {"max_units": units + 1})
        rounds += 1
    return rounds
