import contextlib
import threading

import pytest
import requests
from support import stand_in

import tfbidaf
from tfbidaf.collection import ranker
from tfbidaf.server.app import create_app
from tfbidaf.server.label_file import LabelFile
from tfbidaf.server.listening import Listener
from tfbidaf.vectors import transformer

DOCUMENTS = {
    "bees.md": "# Bees\n\n🐝🐝 Mira keeps twelve hives in Tolvan. She sells the honey in autumn.\n",
    "ferry.txt": "".join(f"On day {n} it rained on the hills. " * 6 + "\n\n" for n in range(60))
    + "The ferry was built by Jon Berg in 1904. It carried forty people.\n\n"
    + "".join(f"In week {n} the fields were dry. " * 6 + "\n\n" for n in range(60)),
    '<img src=x onerror="document.title=1">.txt': (
        'The tower was painted by <b>Oda</b> Fenwick. <script>document.title = "1"</script>'
    ),
    "broken.pdf": "%PDF-1.4 and no more",
    ".secret.txt": "The vault's code is 4711.",
}


class Client(requests.Session):
    """Calls one server. `labels` is the path of its labels file."""

    def __init__(self, url, labels):
        super().__init__()
        self.url, self.labels, self.trust_env = url, labels, False

    def request(self, method, path, **options):
        return super().request(method, self.url + path, **options)

    def call(self, path, **body):
        response = self.post(path, json=body) if body else self.get(path)
        assert response.status_code == 200, response.text
        return response.json()

    def refusal(self, status, path, **body):
        response = self.post(path, json=body)
        assert response.status_code == status, response.text
        return response.json()["error"]


@pytest.fixture
def serve(tmp_path):
    """Starts real servers on loopback. By default, the reader likes Mira best, then Tolvan."""
    liked = {"Mira": (6, 6), "Tolvan": (4, 4), "Jon": (9, 0), "Berg": (0, 9)}
    default = tfbidaf.Reader([stand_in(liked, odds={"wasps": 9, "Mira": -3, "Jon": -3})], 0.5)

    def start(reader=default, collection=None, labels=tmp_path / "labels.jsonl", names=()):
        listener = Listener("127.0.0.1", 0, names)
        server = listener.server(create_app(reader, ["squad2"], collection, LabelFile(labels)))
        thread = threading.Thread(target=server.run, args=([listener.socket],))
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        client = stack.enter_context(Client(listener.url, labels))
        client.call("/status")
        return client

    with contextlib.ExitStack() as stack:
        yield start


@pytest.fixture(scope="session")
def squad2(bundled_vectors):
    return tfbidaf.load("squad2")


@pytest.fixture(scope="session")
def collect(squad2, tmp_path_factory):
    """Makes a folder of documents, and returns it with its collection."""
    try:
        transformer.locate(ranker.MODEL, (transformer.CONFIG,), ranker.REVISION)
    except tfbidaf.TfbidafError:
        pytest.skip(f"needs {ranker.MODEL} from the hub, or in its cache")

    def make(documents):
        folder = tmp_path_factory.mktemp("served") / "docs"
        folder.mkdir()
        for name, text in documents.items():
            (folder / name).write_text(text, encoding="utf-8")
        return folder, tfbidaf.Collection(folder, squad2, folder.parent / "index")

    return make


@pytest.fixture(scope="session")
def library(collect):
    return collect(DOCUMENTS)


@pytest.fixture
def client(serve):
    return serve()


@pytest.fixture
def searcher(serve, squad2, library):
    return serve(squad2, library[1])
