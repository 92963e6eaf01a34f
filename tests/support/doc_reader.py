"""Follows the examples of one page as its reader would, but in this process where it can."""

import gc
import io
import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from tempfile import NamedTemporaryFile
from unittest.mock import patch

import typer.main
from benefitgraph.api.cli.main import app, main
from oxigraph_server import oxigraph_server

SERVE_ADDRESS, OXIGRAPH_ADDRESS = "127.0.0.1:8642", "localhost:7878"


class Reader(ExitStack):
    """Changes the working folder and the environment. Leaving it stops its servers."""

    def __init__(self):
        super().__init__()
        self.ids, self._addresses, self._globals = {}, {}, {}

    def follow(self, example):
        """The exit status and the output."""
        text = self._as_it_is_here(example.text)
        if example.kind == "file":
            Path(example.file_name).write_text(text, encoding="utf-8")
            return 0, ""
        if example.kind == "sparql":
            return command(["query", text])
        for address in re.findall(r"://([^/\s\"']+)", text):
            assert address in self._addresses.values(), f"no server of ours is at {address}"
        if example.kind == "python":
            with redirect_stdout(io.StringIO()) as printed:
                exec(text, self._globals)
            return 0, printed.getvalue()
        program, *words = shlex.split(text, comments=True)
        if program != "benefitgraph" or re.search(r"\$|\s[|<>&]", text):
            return _in_bash(text)
        return self._serve(words) if {"serve", "--serve"} & {*words} else command(words)

    def _as_it_is_here(self, text):
        if OXIGRAPH_ADDRESS in text and OXIGRAPH_ADDRESS not in self._addresses:
            url = self.enter_context(oxigraph_server())
            self._addresses[OXIGRAPH_ADDRESS] = url.removeprefix("http://")
        for shown, real in (self._addresses | self.ids).items():
            text = text.replace(shown, real)
        return text

    def _serve(self, words):
        words = ["benefitgraph", *words, "--port", "0"]
        server = subprocess.Popen(words, stdout=subprocess.PIPE, text=True)
        self.enter_context(server)
        self.callback(server.terminate)
        printed = ""
        for line in server.stdout:
            printed += line
            if link := re.match(r"REST API +http://([^/]+)", line):
                self._addresses[SERVE_ADDRESS] = link[1]
                return 0, printed.replace(link[1], SERVE_ADDRESS)
        return server.wait(), printed


def command(words):
    """The exit status of `benefitgraph`, and its output and messages as a terminal mixes them."""
    screen, status = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), 0
    on_interrupt, threshold = signal.getsignal(signal.SIGINT), gc.get_threshold()
    try:
        with patch.multiple(sys, argv=["benefitgraph", *words], stdout=screen, stderr=screen):
            main()
    except SystemExit as end:
        status = end.code
    finally:
        # A command takes the process for its own.
        signal.signal(signal.SIGINT, on_interrupt)
        gc.set_threshold(*threshold)
        gc.unfreeze()
    return status, screen.buffer.getvalue().decode()


def parse(words):
    """Raises unless the command line takes these words. It runs nothing."""
    commands = [typer.main.get_command(app)]
    for each in commands:
        each.callback = None
        commands += getattr(each, "commands", {}).values()
    commands[0].main(words, "benefitgraph", standalone_mode=False)


def _in_bash(line):
    """What the line exports, and where it goes, holds for the next one."""
    with NamedTemporaryFile("r") as state:
        script = f"set -ao pipefail\n{line}\n(status=$?; env -0 > {state.name}; exit $status)"
        done = subprocess.run(
            ["bash", "-c", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        os.environ.update(pair.split("=", 1) for pair in state.read().split("\0") if pair)
    os.chdir(os.environ["PWD"])
    return done.returncode, done.stdout
