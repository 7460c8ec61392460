"""Keeps `tfbidaf-serve` busy with several clients, and watches its failures and its memory."""

import contextlib
import itertools
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import psutil
import requests

from tfbidaf import TfbidafError
from tfbidaf.data.examples import Example

CLIENTS = 8
ROUNDS = 6  # The first warms up.
_SERVE = "import sys; from tfbidaf.cli.serve import main; sys.exit(main())"
_TIMEOUT_SECONDS = 120


class Client:
    """Uses every route as a person at the page would, but never pauses."""

    def __init__(self, url: str, examples: Sequence[Example]) -> None:
        self._url = url
        self._examples = itertools.cycle(examples)
        self._session = requests.Session()
        self._session.trust_env = False  # No proxy.
        self.requests = 0
        self.failures: list[str] = []
        self.waits: list[float] = []  # For /ask.

    def work(self, until: float) -> None:
        while time.monotonic() < until:
            try:
                self._visit(next(self._examples))
            except requests.RequestException as error:
                self.failures.append(str(error))

    def _visit(self, example: Example) -> None:
        began = time.monotonic()
        best = self._call("POST", "/ask", question=example.question)[0]
        self.waits.append(time.monotonic() - began)
        pair = {"question": example.question, "context": best["passage"]}
        self._call("POST", "/document", file=best["file"], passage=best["passage"])
        self._call("POST", "/attention", **pair)
        self._call("POST", "/answer", inputs={**pair, "context": example.context})
        label = self._call("POST", "/labels", **pair, span=None)["label"]
        self._call("DELETE", f"/labels/{label['id']}")

    def _call(self, method: str, path: str, **body: object) -> Any:
        self.requests += 1
        url = self._url + path
        response = self._session.request(method, url, json=body, timeout=_TIMEOUT_SECONDS)
        if not response.ok:
            raise requests.HTTPError(f"{path}: {response.status_code} {response.text}")
        return response.json()


def measure(examples: Sequence[Example], flags: Sequence[str], seconds: float) -> None:
    """Serves the examples' articles with the command's `flags`, and asks their questions."""
    asked = list({example.question: example for example in examples}.values())
    if len(asked) < CLIENTS:  # With the same question, clients would replace each other's labels.
        raise TfbidafError(f"The data needs {CLIENTS} different questions, one for each client.")
    random.Random(0).shuffle(asked)
    megabytes = []
    with _served(examples, flags) as (url, process), ThreadPoolExecutor(CLIENTS) as pool:
        clients = [Client(url, asked[number::CLIENTS]) for number in range(CLIENTS)]
        began = time.monotonic()
        for number in range(1, ROUNDS + 1):
            list(pool.map(Client.work, clients, [time.monotonic() + seconds / ROUNDS] * CLIENTS))
            megabytes.append(process.memory_info().rss / 1e6)
            sent = sum(client.requests for client in clients)
            print(f"  round {number}: {sent:7,} requests so far, {megabytes[-1]:,.0f} MB")
        elapsed = time.monotonic() - began
    failures = [failure for client in clients for failure in client.failures]
    print(f"  {len(failures):,} of {sent:,} requests from {CLIENTS} clients failed (target: 0)")
    if failures:
        raise TfbidafError(f"The first failure: {failures[0]}")
    waits = [wait for client in clients for wait in client.waits]
    print(
        f"  {sent / elapsed:.1f} requests a second; /ask took {statistics.median(waits):.2f} s at "
        f"the median, and {max(waits):.2f} s at most"
    )
    growth = megabytes[-1] / megabytes[0]
    print(f"  the last round has {growth:.2f} times the first one's memory (target: about 1)")


@contextlib.contextmanager
def _served(
    examples: Sequence[Example], flags: Sequence[str]
) -> Iterator[tuple[str, psutil.Process]]:
    articles: dict[str, dict[str, None]] = defaultdict(dict)
    for example in examples:
        articles[example.title][example.context] = None
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "articles")).mkdir()
        for number, passages in enumerate(articles.values()):
            (folder / f"{number}.txt").write_text("\n\n".join(passages), encoding="utf-8")
        own = [f"--index={scratch}/index", f"--labels={scratch}/labels.jsonl", "--port=0"]
        command = [sys.executable, "-c", _SERVE, str(folder), *own, *flags]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                if not (url := process.stdout and process.stdout.readline().strip()):
                    raise TfbidafError("tfbidaf-serve did not start.")
                yield url, psutil.Process(process.pid)
            finally:
                process.terminate()
