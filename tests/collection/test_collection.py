import shutil
from concurrent.futures import ThreadPoolExecutor

import docx
import pytest
from reportlab.pdfgen.canvas import Canvas
from support import stand_in

import tfbidaf
from tfbidaf import Collection, Reader, TfbidafError
from tfbidaf.collection import LIKELY, ranker

LEASE = """# Lease

## Rent

The rent is 900 crowns a month.

## Ending the lease

Either party may end the lease in writing.
The notice period is three months.
"""
NOTICE = "how long is the notice period"
# It marks "three months" if it can, and otherwise the first word. It always declines to answer.
MARKER = Reader([stand_in({"three": (5, 0), "months": (0, 5)}, odds={})], threshold=0)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")
    (folder / "lease.md").write_text(LEASE)
    (folder / "bees.txt").write_bytes(b"\r\n\r\nMira Holm keeps the bees.\r\n")
    (folder / "oven.html").write_text("<h1>Cleaning</h1>\n<p>Clean the oven with warm water.</p>")
    word = docx.Document()
    word.add_heading("Holidays")
    word.add_paragraph("Employees get 25 days of paid holiday a year.")
    word.save(folder / "staff.docx")
    canvas = Canvas(str(folder / "ferry.pdf"))
    canvas.showPage()
    canvas.drawString(50, 700, "The ferry was built by Jon Berg in 1904.")
    canvas.save()
    return folder


@pytest.fixture(scope="module")
def shared_ranker(ranker_folder):
    return ranker.Ranker(ranker_folder)


@pytest.fixture
def collect(shared_ranker, tmp_path_factory, monkeypatch):
    monkeypatch.setattr("tfbidaf.collection.collection.Ranker", lambda _: shared_ranker)
    return lambda paths, model=MARKER: Collection(paths, model, tmp_path_factory.mktemp("index"))


def test_the_ranker_gives_the_logits_on_its_model_card(shared_ranker):
    passages = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square "
        "kilometers.",
        "Berlin is well known for its museums.",
    ]
    logits = shared_ranker.logits("How many people live in Berlin?", passages)
    assert logits == pytest.approx([8.607, -4.320], abs=0.4)  # It runs in int8.


def test_it_gives_different_passages_with_the_answer_marked(collect, folder):
    found = collect([folder]).ask(NOTICE)
    assert found[0] == {
        "passage": LEASE.partition("month.\n\n## ")[2].strip(),
        "answer": "three months",
        "start": 82,
        "end": 94,
        "score": pytest.approx(0.8, abs=0.2),
        "file": str(folder / "lease.md"),
        "page": None,
        "line": 10,
        "heading": "Ending the lease",
    }
    assert len({each["passage"] for each in found}) == 3
    assert found[0]["score"] > LIKELY > found[1]["score"] >= found[2]["score"]
    assert all(each["passage"][each["start"] : each["end"]] == each["answer"] for each in found)


def test_it_finds_the_place_in_every_format(collect, folder):
    collection = collect(folder)
    for question, place in {
        "who biult the fery": ("ferry.pdf", 2, None, None),
        "Who keeps the bees?": ("bees.txt", None, 3, None),
        "how do i clean the oven": ("oven.html", None, 1, "Cleaning"),
        "vacation allowance": ("staff.docx", None, None, "Holidays"),  # No word is in the files.
    }.items():
        [best] = collection.ask(question, top_k=1)
        file = best["file"].removeprefix(f"{folder}/")
        assert (file, best["page"], best["line"], best["heading"]) == place


@pytest.mark.parametrize("question", ["who won the world cup", "???", "[SEP] \ud800", "x " * 2_000])
def test_it_gives_the_nearest_passages_when_none_is_likely(collect, folder, question):
    scores = [each["score"] for each in collect(folder / "lease.md").ask(question, top_k=100)]
    assert len(scores) == 2 and max(scores) < LIKELY


def test_a_score_does_not_depend_on_other_files_or_on_copies(collect, folder, tmp_path):
    for number in range(100):
        (tmp_path / f"note{number}.txt").write_text(f"A notice hangs on door {number}.")
        (tmp_path / f"copy{number}").mkdir()
        shutil.copy(folder / "lease.md", tmp_path / f"copy{number}")
    found = collect([folder, tmp_path]).ask(NOTICE)
    assert found[0] == collect(folder / "lease.md").ask(NOTICE)[0]
    assert len({each["passage"] for each in found}) == 3


@pytest.mark.parametrize(("usual", "rounds"), [(0.5, [10]), (0.1, [10, 20])])
def test_the_ranker_reads_on_only_if_nothing_is_good(collect, tmp_path, monkeypatch, usual, rounds):
    for number in range(40):
        (tmp_path / f"{number:02}.txt").write_text(f"Ferry {number} sails.")
    read = []

    def score(_, question, passages):
        read.append(len(passages))
        return [0.9 if "Ferry 25" in passage else usual for passage in passages]

    monkeypatch.setattr(ranker.Ranker, "__call__", score)
    best = collect(tmp_path).ask("ferry")[0]
    assert read == rounds and (best["passage"] == "Ferry 25 sails.") == (len(rounds) == 2)


def test_it_never_quotes_what_a_file_no_longer_says(collect, folder, tmp_path):
    (lease := tmp_path / "lease.md").write_text(LEASE)
    collection = collect([lease, folder / "bees.txt"])
    lease.write_text(LEASE.replace("three months", "six weeks"))
    assert "six weeks" in collection.ask(NOTICE)[0]["passage"]
    lease.unlink()
    assert [each["file"] for each in collection.ask(NOTICE)] == collection.files()
    assert collection.files() == [str(folder / "bees.txt")]


def test_a_shared_index_gives_nothing_from_another_collection(collect, folder, tmp_path):
    bees = Collection(folder / "bees.txt", MARKER, tmp_path / "index")
    Collection(folder / "lease.md", MARKER, tmp_path / "index")
    assert [each["passage"] for each in bees.ask(NOTICE)] == ["Mira Holm keeps the bees."]


def test_threads_get_the_same_results_while_it_refreshes(collect, folder):
    collection = collect(folder)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: collection.refresh() or collection.ask(NOTICE), range(8)))
    assert found == [collection.ask(NOTICE)] * 8


def test_surroundings_come_from_the_index_alone(collect, folder, tmp_path):
    text = "\n\n".join(
        f"Hive {number} is full. " + "It hums. " * 30 + "Yes." for number in range(9)
    )
    (file := tmp_path / "hives.txt").write_text(text)
    collection, paragraphs = collect(file), text.split("\n\n")
    file.unlink()
    for radius, shown in {0: paragraphs[4:5], 10: paragraphs[3:6], 10**30: paragraphs}.items():
        around, start, end = collection.surroundings(str(file), paragraphs[4], radius)
        assert around == "\n\n".join(shown) and around[start:end] == paragraphs[4]
    with pytest.raises(TfbidafError, match="no longer holds"):
        collection.surroundings(str(file), "Hive", 10)
    with pytest.raises(TfbidafError, match="not a file of this collection"):
        collection.surroundings(str(folder / "bees.txt"), "Mira Holm keeps the bees.", 10)


def test_bad_arguments_are_refused(collect, folder, tmp_path):
    for paths, message in [
        ([], "empty"),
        ("", "no file"),
        (["x" * 999], "no file"),
        (tmp_path, "no text"),
    ]:
        with pytest.raises(TfbidafError, match=message):
            collect(paths)
    collection = collect(folder / "bees.txt")
    for *arguments, message in [
        (" ", "empty"),
        (["Who?"], "string"),
        ("x" * 5_001, "limit"),
        ("Who?", 0, "top_k"),
    ]:
        with pytest.raises(TfbidafError, match=message):
            collection.ask(*arguments)


def test_a_missing_ranker_names_the_way_to_work_offline(hub, folder, tmp_path):
    with pytest.raises(TfbidafError, match="local copy with `ranker`"):
        Collection(folder, MARKER, tmp_path / "index")


def test_a_missing_library_names_the_extra(folder, monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda _: None)
    with pytest.raises(TfbidafError, match=r"slim\[ask\]"):
        tfbidaf.Collection(folder)
