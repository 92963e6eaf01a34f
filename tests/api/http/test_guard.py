import base64
import json
import stat
from contextlib import suppress

import pytest
import requests
from serving import Client, serve_command

PAGE = {"Accept": "text/html"}
ASK = "/sparql?query=ASK{}"


@pytest.fixture
def stranger(client):
    return Client(client.url, None)


@pytest.fixture
def browser(client, stranger):
    stranger.get(f"/?token={client.token}", headers=PAGE, allow_redirects=False, status=303)
    return stranger


def test_no_route_answers_without_a_token(client, stranger):
    paths = client.get("/api/openapi.json").json()["paths"]
    routes = [(method, path) for path, methods in paths.items() for method in methods]
    for method, path in [*routes, ("get", ASK), ("get", "/"), ("get", "/api/openapi.json")]:
        stranger.request(method, path, status=401)
    for wrong in ("Bearer bg_0", "Basic ???", "Bearer é", "Bearer"):
        stranger.get("/api", headers={"Authorization": wrong}, status=401)


def test_a_token_is_taken_in_each_way(client, stranger):
    basic = base64.b64encode(f"anyone:{client.token}".encode()).decode()
    stranger.get("/api", headers={"Authorization": f"Basic {basic}"}, status=200)
    stranger.get(f"{ASK}&token={client.token}", status=200)
    assert not stranger.cookies


def test_a_browser_trades_the_token_for_a_cookie(client, stranger):
    link = f"//elsewhere.invalid/a%20b?x=1&token={client.token}"
    traded = stranger.get(link, headers=PAGE, allow_redirects=False, status=303)
    assert traded.headers["Location"] == "/elsewhere.invalid/a%20b?x=1"
    assert "HttpOnly; SameSite=Strict" in traded.headers["Set-Cookie"]
    assert client.token not in traded.headers["Set-Cookie"]
    assert stranger.get("/api", status=200).json()["user"] == "owner"


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Host": "rebound.invalid"},
        {"Host": "localhost:x"},
    ],
    ids=str,
)
def test_another_site_can_neither_read_nor_write(browser, headers):
    read = browser.get(ASK, headers=headers, status=403)
    assert not any(name.startswith("access-control") for name in read.headers)
    browser.post("/sparql", data={"update": "INSERT DATA {}"}, headers=headers, status=403)


def test_a_cookie_writes_only_from_our_own_pages(browser):
    update = {"update": "INSERT DATA {}"}
    browser.post("/sparql", data=update, status=403)
    browser.post("/sparql", data=update, headers={"Origin": browser.url}, status=200)


def test_a_link_on_another_site_takes_one_more_click(browser):
    page = browser.get("/x", headers={**PAGE, "Sec-Fetch-Site": "cross-site"}, status=403)
    assert '<a href="">' in page.text


def test_signing_in_keeps_the_link_as_text(stranger):
    page = stranger.get('/policies/review?policy="><b>&token=bg_0', headers=PAGE, status=401).text
    assert 'name="policy" value="&quot;&gt;&lt;b&gt;"' in page
    assert "not valid" in page and "bg_0" not in page
    stranger.get("/static/workbench.css", status=200)
    stranger.get("/static/forms.js", status=401)


def test_every_answer_has_the_security_headers(client, stranger):
    for answer in (client.get("/api"), client.get("/api/nothing"), stranger.get("/", headers=PAGE)):
        assert "frame-ancestors 'none'" in answer.headers["Content-Security-Policy"]
        assert answer.headers["X-Content-Type-Options"] == "nosniff"
    client.get("/docs", status=404)


def test_a_reader_can_change_nothing_and_sees_no_claims(client, with_role):
    reader = with_role("reader")
    only_read = {"check_claim", "code_note", "audit_note"}
    for path, methods in client.get("/api/openapi.json").json()["paths"].items():
        for method, operation in methods.items():
            writes = method != "get" and operation["operationId"] not in only_read
            if writes or path.startswith(("/api/runs", "/api/jobs")):
                reader.request(method, path.replace("{policy}", "p"), status=403)
    reader.get("/api/policies/p/rules", status=200)
    with_role("reviewer").post("/api/terms", json=[], status=403)


def test_a_body_past_its_limit_is_refused_however_it_is_sent(client):
    def stream():
        yield from [b" " * 100_000] * 11

    direct = {"Content-Type": "application/sparql-query"}
    for body in (b"".join(stream()), stream()):
        assert "limit of 1 MB" in client.post("/sparql", data=body, headers=direct, status=413).text
    large = {"claims": ("claims.csv", b"x" * 2_100_000)}
    assert "limit of 2 MB" in client.post("/api/policies/p/runs", files=large, status=413).text
    assert "limit of 1 MB" in client.post("/api/policies/p/rules", files=large, status=413).text


def test_headers_have_a_limit_before_any_token_is_asked_for(stranger):
    with suppress(requests.ConnectionError):
        stranger.get("/api", headers={"X-Padding": "a" * 2_000_000}, stream=True, status=400)


@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        ('[{"id": "n", "evidence": ' + "[" * 800 + "]" * 800 + "}]", 400, "20 deep"),
        ("[" * 100_000 + "]" * 100_000, 400, "20 deep"),
        (json.dumps([dict.fromkeys(map(str, range(501)))]), 400, "500 fields"),
        (json.dumps([{}] * 1000), 422, "body.0.id"),
        (json.dumps([{"id": "n", "service": [1] * 1000}]), 422, "body.0.service.0"),
    ],
    ids=["deep", "deeper", "wide", "bad rules", "bad codes"],
)
def test_json_of_a_costly_shape_is_refused_at_its_first_fault(client, body, status, said):
    headers = {"Content-Type": "application/json"}
    answer = client.post("/api/policies/p/rules", data=body, headers=headers, status=status)
    (fault,) = answer.json()["detail"].splitlines()
    assert said in fault


def test_compressed_bodies_and_endless_parameters_are_refused(client):
    client.post("/api/terms", json=[], headers={"Content-Encoding": "gzip"}, status=415)
    assert "1,000 parameters" in client.post("/sparql", data=[("a", 1)] * 1001, status=400).text


def test_the_commands_work_beside_a_server_whose_log_holds_no_secret(cli, graph, tmp_path):
    folder, log = graph.workspace.store.folder, tmp_path / "log"
    with log.open("w") as file, serve_command(folder, log=file) as owner:
        token = cli("tokens", "add", "Ann Lee", "--role", "reviewer").stdout.strip()
        browser = Client(owner.url, None)
        browser.get(f"/?token={token}", headers=PAGE)
        assert browser.get("/api").json().items() >= {"user": "Ann Lee", "role": "reviewer"}.items()
        assert "Ann Lee" in cli("tokens", "list").stdout
        cli("tokens", "revoke", "ann lee")
        browser.get("/api", status=401)
        port = owner.url.rpartition(":")[2]
        assert "Choose another" in cli("serve", "--port", port, status=1).stderr
    assert "bg_" not in log.read_text()
    assert "Traceback" not in log.read_text()
    assert stat.S_IMODE((folder / ".server").stat().st_mode) == 0o700
    assert not list((folder / ".scratch").iterdir())
