import importlib
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from support import ROOT

from tfbidaf.data.examples import Example

FOLDER = ROOT / "tools/benchmark"


@pytest.fixture(scope="module")
def tool():
    names = ["all_answers", "folders", "peer", "searchers", "sides"]
    names += ["reader_costs", "reader_plot", "reader_table"]
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(FOLDER)
        yield SimpleNamespace(**{name: importlib.import_module(name) for name in names})


@pytest.fixture
def results(tool):
    rows = [
        ("squad1", 78.29, 0.004, 0.002, 1.5, 150, 1200),
        ("squad2", 78.0, 0.004, 0.002, 0.3, 150, 200),
        ("DistilBERT", 86.5, 0.06, 0.05, 0.6, 200, 400),
        ("tinyroberta", 86.7, 0.061, 0.05, 0.6, 250, 400),
    ]
    return [tool.reader_table.Result(*row[:2], tool.reader_costs.Costs(*row[2:])) for row in rows]


def python(code):
    return subprocess.check_output([sys.executable, "-c", code], cwd=FOLDER, text=True)


@pytest.mark.parametrize("pieces", [1, 3, 40])
def test_the_best_span_runs_forward_and_is_not_too_long(tool, pieces):
    spans = [(a, b) for a in range(pieces) for b in range(a, min(a + 5, pieces))]
    for start, end in np.random.default_rng(0).normal(size=(20, 2, pieces)):
        expected = max((start[a] + end[b], a, b) for a, b in spans)
        assert tool.peer.best_span(start, end, 5) == expected


def test_a_batch_holds_a_few_windows_of_like_length(tool):
    batches = tool.peer.like_lengths([384, 102, 100, *[50] * 9])
    assert batches == [list(range(3, 11)), [11], [2, 1], [0]]


def test_a_passage_holds_an_answer_only_in_the_right_article(tool, tmp_path):
    rows = [
        ("Bees/hives", "Mira keeps\nbees."),
        ("Bees/hives", "It rained."),
        ("", "Mira keeps bees!"),
    ]
    examples = [Example("", text, "Who?", ("keeps bees",), title=title) for title, text in rows]
    asked = tool.folders.write_folder(examples * 2, folder := tmp_path / "folder")[0]
    assert (folder / "Bees_hives.txt").read_text() == "Mira keeps\nbees.\n\nIt rained."
    places = tool.searchers.bm25(folder, tmp_path / "index")("Who keeps bees?")
    verdicts = {
        place.file: tool.folders.holds(asked, place.file, place.passage) for place in places
    }
    assert verdicts == {"Bees_hives.txt": True, "0001.txt": False}
    assert not tool.folders.holds(asked, "Bees_hives.txt", "It rained.")


def test_kept_answers_resume_after_a_stop(tool, tmp_path):
    examples = [Example("", "Mira keeps bees.", f"Who\n\u2028{number}?") for number in range(150)]
    kept, asked = tool.all_answers.kept_file(tmp_path, examples), []

    def echo(some):
        asked.extend(some)
        return [example.question for example in some]

    def stop_after_one_call(some):
        if asked:
            raise KeyboardInterrupt
        return echo(some)

    with pytest.raises(KeyboardInterrupt):
        tool.all_answers.answer_all("peer", stop_after_one_call, examples, kept)
    for _ in range(2):
        answers = tool.all_answers.answer_all("peer", echo, examples, kept)
        assert answers == [example.question for example in examples]
    assert asked == examples
    assert list(tmp_path.iterdir()) == [kept]
    assert tool.all_answers.kept_file(tmp_path, examples[::-1]) != kept


def test_the_table_has_a_row_for_each_reader(tool, results):
    lines = tool.reader_table.table(results).splitlines()
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines[2:]]
    assert rows[0] == ["`squad1`", "78.3", "4.0 ms", "2.0 ms", "1.50 s", "150 MB", "1,200 MB"]
    assert [row[0] for row in rows[1:]] == ["`squad2`", "DistilBERT, int8", "tinyroberta, int8"]


def test_squad1_alone_is_held_to_the_targets(tool, results):
    lines = [line.strip() for line in tool.reader_table.ratios(results)]
    assert lines[:6] == [
        "squad1 beside DistilBERT:",
        "15.0 times as fast for one question (target: at least 12, aim 20; met)",
        "25.0 times as fast in a batch",
        "0.75 times the memory (target: at most 1; met)",
        "2.50 times the start time (target: at most 2; missed)",
        "squad2 beside DistilBERT:",
    ]
    assert not any("target" in line for line in lines[6:])


def test_the_plot_is_written(tool, results, tmp_path):
    tool.reader_plot.draw(results, "4 questions", tmp_path / "new/readers.png")
    assert (tmp_path / "new/readers.png").read_bytes().startswith(b"\x89PNG")


def test_only_a_reader_that_can_abstain_gets_a_threshold(tool):
    sides = [tool.sides.our_side(model, None) for model in ("squad1", "squad2")]
    assert [side.options["threshold"] for side in sides] == [None, 1]


def test_a_reader_that_cannot_start_ends_the_run(tool, tmp_path):
    side = tool.sides.Side("lost", {"model": str(tmp_path)})
    with pytest.raises(SystemExit, match="lost ended"), tool.sides.started(side) as ask:
        ask([Example("", "Mira keeps bees.", "Who?")], True)


def test_the_process_of_a_peer_imports_nothing_of_ours():
    loaded = python("import answerer, peer, sys; print(*sys.modules)").split()
    assert not {"tfbidaf", "torch", "transformers"} & set(loaded)


def test_peak_memory_leaves_out_a_large_parent():
    ballast = b"x" * 200_000_000
    assert 1 < float(python("import memory; print(memory.peak_megabytes())")) < len(ballast) / 2e6
