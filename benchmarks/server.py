"""`benefitgraph serve` on a free port of this machine, and a client of it."""

import http.client
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import psutil
import requests

from .cost import cpu_seconds

PROGRAM = Path(sys.executable).with_name("benefitgraph")


class Server:
    def __init__(self, store: Path) -> None:
        self._child = subprocess.Popen(
            [PROGRAM, "--store", store, "serve", "--port", "0"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        assert self._child.stdout
        if not (link := re.search(r"(http://\S+)/\?token=(\w+)", self._child.stdout.readline())):
            raise RuntimeError(f"`benefitgraph --store {store} serve` did not start.")
        self.process, self.url = psutil.Process(self._child.pid), link[1]
        self._headers = {"Authorization": f"Bearer {link[2]}"}
        self._session = requests.Session()
        self._session.trust_env = False
        self._plain = http.client.HTTPConnection(urlsplit(self.url).netloc)

    def close(self) -> None:
        self._session.close()
        self._plain.close()
        self._child.terminate()
        self._child.communicate()

    def settle(self) -> None:
        """Waits until it has stopped reading ahead, or clearing up after the last request."""
        before = float("-inf")
        while (now := cpu_seconds(self.process)) - before > 0.015:
            before = now
            time.sleep(0.1)
        self._plain.close()  # The server may have dropped it as idle.

    def send(self, method: str, address: str, **options: Any) -> requests.Response:
        answer = self._session.request(method, self.url + address, headers=self._headers, **options)
        if not answer.ok:
            raise RuntimeError(f"{method} {address} gave {answer.status_code}: {answer.text:.500}")
        return answer

    def get(self, address: str, **parameters: object) -> requests.Response:
        return self.send("GET", address, params=parameters)

    def post(self, address: str, **options: Any) -> requests.Response:
        return self.send("POST", address, **options)

    def job(self, address: str, files: dict[str, Path], **form: object) -> Any:
        """Uploads files, and waits for the result."""
        with ExitStack() as stack:
            opened = {field: stack.enter_context(path.open("rb")) for field, path in files.items()}
            job = self.post(address, files=opened, data=form).json()
        while job["state"] in ("queued", "running"):
            job = self.get(f"/api/jobs/{job['id']}", wait=60).json()
        if job["error"]:
            raise RuntimeError(f"{address} failed: {job['error']['detail']}")
        return job["result"]

    def sparql(self, query: str) -> bytes:
        """Without `requests`, which takes longer than a small query."""
        self._plain.request("GET", "/sparql?" + urlencode({"query": query}), headers=self._headers)
        answer = self._plain.getresponse()
        if answer.status != 200:
            raise RuntimeError(f"/sparql gave {answer.status}: {answer.read().decode()}")
        return answer.read()
