"""The report and the explanation, in headless Chromium."""

import json
import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from support import real_file, stand_in, write_json

from tfbidaf import Reader, TfbidafError
from tfbidaf.cli import predict, report
from tfbidaf.data.examples import Example
from tfbidaf.data.sources import read_examples
from tfbidaf.report import groups
from tfbidaf.report.analysis import write_report
from tfbidaf.report.outcomes import describe, disagree, examine

MARKUP = '</script><img src=x onerror="document.title=1"> $\\frac{ & <b>'
GOLD = f"{MARKUP} Zyx"  # Too long to be predicted, so it is always among the errors.
ODD = [
    {"id": MARKUP, "context": f"🐝 {GOLD} sang.", "question": "$\\x$ <i>who</i>?", "answers": GOLD},
    {"id": "cjk", "context": "小林住在杭州。Zyx", "question": "谁?"},
    {"id": "blank", "context": "Zyx", "question": " "},
]


@pytest.fixture(scope="module")
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page, mishaps = browser.new_page(), []
        page.on("pageerror", lambda error: mishaps.append(error))
        page.on(
            "request", lambda request: request.is_navigation_request() or mishaps.append(request)
        )
        yield page
        browser.close()
    assert not mishaps


@pytest.fixture(scope="module")
def written(quickstart, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    rows = [
        {"context": e.context, "question": e.question, "answers": e.answers}
        for e in read_examples("sample")[:60]
    ]
    rows += [{"answers": "Zyx", **row} for row in ODD] + [{**rows[0], "answers": []}]
    other = shutil.copytree(quickstart[0], folder / "$x^$ <u>")
    flags = [f"--model={quickstart[0]}", f"--model={other}", f"--out={folder / 'report.html'}"]
    assert report.main([*flags, f"--data={write_json(folder / 'data.json', rows)}"]) == 0
    return folder / "report.html"


def test_the_page_has_every_analysis_and_keeps_text_as_text(page, written):
    page.goto(written.as_uri())
    assert page.locator("svg").count() == 7
    assert page.locator(".heat").count() == 6
    assert page.locator("img, i, u").count() == 0
    assert page.locator("svg text", has_text="$x^$ <u>").count() == 6
    for table in ("word", "length", "topic"):
        counts = page.locator(f"#by-{table} td:nth-of-type(1)").all_inner_texts()
        assert sum(map(int, counts)) == 64
    assert page.locator("#choices tbody tr").first.inner_text().split()[1:5] == [
        "62",
        "1",
        "1",
        "0",
    ]


def test_errors_can_be_filtered_and_have_their_spans_marked(page, written):
    page.goto(written.as_uri())
    page.select_option("[name=model]", "0")
    page.select_option("[name=kind]", label="Answered an unanswerable question")
    assert page.inner_text("#count").startswith("1 of ")
    page.select_option("[name=kind]", "")
    page.fill("[name=text]", "ONERROR")
    page.check("[name=unknown]")
    card = page.locator("article")
    assert card.locator(".passage").text_content() == ODD[0]["context"]
    assert "".join(card.locator(".gold").all_text_contents()) == GOLD
    predicted = "".join(card.locator(".predicted").all_text_contents())
    assert f"Predicted by quickstart: {predicted}" in card.text_content()
    assert "Zyx" in card.locator(".note").inner_text()
    assert page.title().startswith("tfbidaf report")


def test_a_model_never_differs_from_its_copy(page, written):
    page.goto(written.as_uri())
    assert page.locator(".gain, .loss").count() == 0
    assert page.locator("#gains td").all_inner_texts()[2:] == ["0", "0", "0"]
    page.select_option("[name=others]", label="Disagree")
    assert page.inner_text("#count").startswith("0 of ")


def test_two_models_are_compared_question_by_question(page, tmp_path):
    asked = [("Who?", "Mira")] * 20 + [("What?", "bees")] * 2 + [("When?", "keeps")]
    examples = [Example(str(n), "Mira keeps bees.", q, (a,)) for n, (q, a) in enumerate(asked)]
    data, names = describe(examples), {"bees": "<u>old</u>", "Mira": "new"}
    outcomes = [
        examine(name, Reader([stand_in({word: (9, 9)})]), tmp_path, data)
        for word, name in names.items()
    ]
    write_report(tmp_path / "report.html", "data", data, outcomes, 2, 2)
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator("u").count() == 0
    assert page.locator("#gains .gain").all_inner_texts() == ["+78.26"] * 2
    assert page.locator("#gains td").all_inner_texts()[2:] == ["23", "20", "2"]
    assert page.locator("#gain-by-word td span").all_inner_texts()[::2] == [
        "+100.0",
        "-100.0",
        "+0.0",
    ]
    assert page.locator("#gain-by-word .gain").count() == 2
    assert page.locator("#gain-by-word .loss").count() == 0  # Two questions prove nothing.
    page.select_option("[name=model]", label="new")
    page.select_option("[name=others]", label="Disagree")
    assert page.inner_text("#count") == "3 of 24 errors"
    page.select_option("[name=others]", label="One is exactly right")
    assert page.locator("article .other").all_inner_texts() == ["<u>old</u>: bees (F1 100)"] * 2


def test_answers_agree_if_scoring_cannot_tell_them_apart():
    assert not disagree("The Mira.", "mira")
    assert not disagree("", "")
    assert disagree("", "Mira")
    assert disagree("Mira keeps", "Mira")


def test_explain_draws_the_weights_that_python_gives(page, reader, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("tfbidaf.load", lambda *_, **__: reader)
    question = "When was <b>Kalo</b> founded?"
    context = "Wool is sold. " * 200 + f"Kalo was founded in 1802 by Mirten Osfi. {MARKUP}"
    flags = ["--question", question, "--context", context, "--json"]
    assert predict.main([*flags, f"--explain={tmp_path / 'why.html'}"]) == 0
    answer, found = json.loads(capsys.readouterr().out), reader.attention(question, context)
    assert [context[start:end] for start, end in found["context_spans"]] == found["context_tokens"]
    assert answer["start"] in dict(found["context_spans"])
    np.testing.assert_allclose(found["context_to_question"].sum(axis=1), 1, atol=1e-5)
    assert found["question_to_context"].sum() == pytest.approx(1)

    page.goto((tmp_path / "why.html").as_uri())
    assert page.inner_text("h1") == question
    assert page.locator(".heat tbody th").all_inner_texts() == found["question_tokens"]
    drawn = page.eval_on_selector_all(".heat td", "cells => cells.map(cell => Number(cell.title))")
    np.testing.assert_allclose(drawn, found["context_to_question"].T.ravel(), atol=0.006)
    with pytest.raises(TfbidafError, match="empty"):
        reader.attention(" ", context)


def test_a_page_never_overwrites_another_kind_of_file(capsys):
    with pytest.raises(SystemExit):
        report.main(["--data=dev.json", "--out=dev.json"])
    assert "ends in .html" in capsys.readouterr().err


def test_topics_part_unlike_articles():
    texts = ["bees honey hive", "honey hive wax", "ships sail harbour", "harbour ships crew", "?"]
    examples = [Example("", text, "What?", ("x",)) for text in texts]
    topics = groups.by_topic(describe(examples[:4]), 2, 20)
    assert topics.of[0] == topics.of[1] != topics.of[2] == topics.of[3]
    assert "honey" in topics.names[topics.of[0]]
    assert len(groups.by_topic(describe(examples), 99, 1).of) == 5
    assert groups.by_topic(describe(examples[4:]), 8, 20).names == ["all"]


def test_first_words_are_counted_as_in_the_reports_table_5():
    words = groups.by_first_word(describe(read_examples(real_file("squad/dev-v1.1.json.xz"))))
    counts = dict(zip(words.names, np.bincount(words.of), strict=True))
    table = {"what": 4704, "who": 1057, "when": 676, "how": 1045, "which": 451, "in": 436}
    table |= {"the": 233, "where": 431, "why": 150}
    assert {word: counts[word] for word in table} == pytest.approx(table, rel=0.05)
