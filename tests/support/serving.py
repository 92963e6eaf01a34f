"""A real server on a free port of this machine, in a thread or as the command."""

import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import requests
from benefitgraph.api.http.app import create_app
from benefitgraph.api.http.limits import Limits
from benefitgraph.api.http.server import Server, listen
from benefitgraph.api.http.tokens import new_token


class Client(requests.Session):
    """Takes paths, and sends its token. With `status=`, a request checks what it gets."""

    def __init__(self, url, token):
        super().__init__()
        self.url, self.token, self.trust_env = url, token, False
        if token:
            self.headers["Authorization"] = f"Bearer {token}"

    def request(self, method, url, *arguments, status=None, **options):
        response = super().request(method, self.url + url, *arguments, timeout=120, **options)
        assert status in (None, response.status_code), (response.status_code, response.text)
        return response

    def finished(self, response):
        """The job that a response started, once it has ended."""
        assert response.status_code == 202, response.text
        job = response.json()
        while job["state"] in ("queued", "running"):
            job = self.get(f"/api/jobs/{job['id']}?wait=30", status=200).json()
        return job

    def select(self, query):
        answer = self.get("/sparql", params={"query": query}, status=200).json()
        if "boolean" in answer:
            return answer["boolean"]
        return [[cell["value"] for cell in row.values()] for row in answer["results"]["bindings"]]

    def update(self, update, status=200, **parameters):
        return self.post("/sparql", data={"update": update, **parameters}, status=status)


@contextmanager
def serving(store, **limits):
    """Yields an editor's client, whose name is "owner"."""
    token, ready = new_token(), threading.Event()
    server = Server(create_app(store, token, author="owner", limits=Limits(**limits)), ready.set)
    with listen("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            assert ready.wait(60)
            with Client(url, token) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def serve_command(store, *options, log=None, command="serve"):
    """Yields a client made from the link that the command prints."""
    words = [Path(sys.executable).with_name("benefitgraph"), "--store", store, command]
    words += ["--port", "0", *options]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=log, text=True) as server:
        try:
            links = (re.search(r"(http://\S+)/\?token=(\w+)", line) for line in server.stdout)
            link = next(filter(None, links))
            with Client(*link.groups()) as client:
                yield client
        finally:
            server.terminate()
