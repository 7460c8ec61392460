import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from tfbidaf.server import served_collection

FERRY = "who built the ferry"


def test_it_gives_what_the_collection_does(searcher, library):
    folder, collection = library
    found = searcher.call("/ask", question=FERRY)
    assert found == collection.ask(FERRY) and len(found) == 3
    assert (found[0]["answer"], found[0]["file"]) == ("Jon Berg", str(folder / "ferry.txt"))
    assert len(searcher.call("/ask", question=FERRY, top_k=1)) == 1
    status = searcher.call("/status")["collection"]
    assert (status["files"], list(status["skipped"])) == (3, [str(folder / "broken.pdf")])


def test_it_gives_the_text_around_a_passage(searcher, library):
    [best] = searcher.call("/ask", question=FERRY, top_k=1)
    place = {"file": best["file"], "passage": best["passage"]}
    near, whole = (searcher.call("/document", **place, radius=n) for n in (300, 10**12))
    assert near["text"][near["start"] : near["end"]] == best["passage"]
    assert near["start"] >= 300 and near["more_before"] and near["more_after"]
    assert whole["text"] == (library[0] / "ferry.txt").read_text().strip()
    assert not whole["more_before"] and not whole["more_after"]


def test_it_serves_no_file_outside_the_collection(searcher, library):
    folder, text = library[0], "The vault's code is 4711."
    (folder.parent / "outside.txt").write_text(text)
    for file in (folder / ".secret.txt", folder.parent / "outside.txt", f"{folder}/../outside.txt"):
        message = searcher.refusal(422, "/document", file=str(file), passage=text)
        assert "is not a file of this collection" in message
    for path in ("/static/..%2Fapp.py", "/static/%2E%2E/app.py", f"{folder}/ferry.txt"):
        assert searcher.get(path).status_code == 404
    assert "4711" not in str(searcher.call("/ask", question="what is the vault's code"))


def test_without_documents_it_says_how_to_get_some(client):
    assert "Start it with a file or a folder" in client.refusal(409, "/ask", question=FERRY)
    assert client.call("/status")["collection"] is None


def test_eight_clients_get_the_answers_that_one_gets(searcher):
    def ask(question):
        with requests.Session() as session:
            session.trust_env = False
            return session.post(f"{searcher.url}/ask", json={"question": question}).json()

    questions = [FERRY, "how many hives does Mira keep"]
    with ThreadPoolExecutor(8) as pool:
        together = [found[0]["answer"] for found in pool.map(ask, questions * 4)]
    assert together == [ask(question)[0]["answer"] for question in questions] * 4


def test_it_follows_the_folder_but_leaves_out_its_own_labels(serve, collect, squad2, monkeypatch):
    monkeypatch.setattr(served_collection, "_REST", 0)
    folder, collection = collect({"a.txt": "It rained on the hills."})
    client = serve(squad2, collection, folder / "labels.jsonl")
    name = os.fsdecode(b"caf\xe9.txt") if sys.platform == "linux" else "cafe.txt"
    (folder / name).write_text("The ferry was built by Jon Berg.")
    [best] = client.call("/ask", question=FERRY, top_k=1)
    assert best["answer"] == "Jon Berg"
    assert client.call("/document", file=best["file"], passage=best["passage"])["start"] == 0

    label = {"question": FERRY, "context": best["passage"], "title": best["file"]}
    client.call("/labels", **label, span={"start": best["start"], "end": best["end"]})
    found = client.call("/ask", question=FERRY, top_k=1)
    assert found == [{**best, "score": pytest.approx(best["score"])}]
    assert all("labels" not in each["file"] for each in client.call("/ask", question=FERRY))
    assert client.call("/status")["collection"]["files"] == 2

    (folder / name).unlink()
    assert [each["file"] for each in client.call("/ask", question="rain")] == [f"{folder}/a.txt"]
