import json

import numpy as np
import pytest
from huggingface_hub import InferenceClient, constants
from huggingface_hub.errors import HfHubHTTPError

CONTEXT = "🐝 Zoë says that Mira keeps bees in Tolvan."
INPUTS = {"question": "Who?", "context": CONTEXT}


@pytest.fixture
def ask(client, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return lambda path="": InferenceClient(client.url + path).question_answering


@pytest.mark.parametrize("path", ["", "/", "/answer"])
def test_hugging_faces_client_gets_an_answer_in_code_points(ask, path):
    found = ask(path)(question="Who?", context=CONTEXT)
    assert (found.answer, found.start, found.end) == ("Mira", 16, 20)
    assert 0.5 < found.score <= 1


def test_top_k_above_one_gives_a_list(ask):
    assert [found.answer for found in ask()(**INPUTS, top_k=2)] == ["Mira", "Tolvan"]
    assert ask()(**INPUTS, top_k=1).answer == "Mira"
    assert [found.answer for found in ask()("Who?", "Mira", top_k=5)] == ["Mira"]


def test_it_abstains_only_when_asked_to(ask):
    assert ask()("Who?", "wasps").answer == "wasps"
    none, span = ask()("Who?", "wasps", handle_impossible_answer=True, top_k=2)
    assert (none.answer, none.start, none.end, span.answer) == ("", 0, 0, "wasps")
    assert none.score > 0.9
    assert ask()(**INPUTS, handle_impossible_answer=True).answer == "Mira"


def test_longer_answers_than_the_stated_limit_are_passed_over(ask):
    context = "Jon Olav Berg met Mira."
    assert ask()("Who?", context, max_answer_len=3).answer == "Jon Olav Berg"
    assert ask()("Who?", context, max_answer_len=2).answer == "Mira"


def test_the_parameters_for_windows_are_accepted(ask):
    windows = {"doc_stride": 8, "max_seq_len": 16, "max_question_len": 4, "align_to_words": True}
    assert ask()(**INPUTS, **windows) == ask()(**INPUTS)


def test_that_client_shows_the_cause_of_a_refusal(ask):
    with pytest.raises(HfHubHTTPError, match=r"inputs\.question`: It is empty"):
        ask()(" ", CONTEXT)


def test_bad_requests_are_refused_with_their_cause(client):
    for body, cause in [
        (INPUTS, "`inputs`: Field required"),
        ({"inputs": {**INPUTS, "context": 7}}, "`inputs.context`: Input should be a valid string"),
        ({"inputs": {**INPUTS, "context": "a\ud83d"}}, "Character 1 is half of a surrogate"),
        ({"inputs": {**INPUTS, "question": "x" * 5_001}}, "the limit is 5,000"),
        ({"inputs": {**INPUTS, "context": "x" * 200_000}}, "unbroken word"),
        ({"inputs": INPUTS, "parameters": {"top_k": 0}}, "`parameters.top_k`"),
        ({"inputs": INPUTS, "parameters": {"top_k": True}}, "`parameters.top_k`"),
        ({"inputs": INPUTS, "parameters": {"topk": 2}}, "`parameters.topk`"),
    ]:
        assert cause in client.refusal(422, "/answer", **body)
    as_json = {"Content-Type": "application/json"}
    for data, headers, cause in [
        ('{"inputs": ', as_json, "not JSON"),
        ("[" * 100_000, as_json, "parsing the body"),
        ("", as_json, "must be a JSON object"),
        (json.dumps({"inputs": INPUTS}), {"Content-Type": "text/plain"}, "Content-Type"),
    ]:
        response = client.post("/answer", data=data, headers=headers)
        assert response.status_code in (400, 422) and cause in response.json()["error"]


def test_a_real_reader_gives_its_own_answer_and_weights(serve, squad2):
    client, pair = serve(squad2), {**INPUTS, "question": "Who keeps bees?"}
    assert client.call("/answer", inputs=pair) == squad2(**pair)
    found, expected = client.call("/attention", **pair), squad2.attention(**pair)
    assert found["question_tokens"] == ["Who", "keeps", "bees", "?"]
    assert [CONTEXT[a:b] for a, b in found["context_spans"]] == expected["context_tokens"]
    for name in ("context_to_question", "question_to_context"):
        np.testing.assert_allclose(found[name], expected[name], atol=1e-5)


def test_a_model_without_attention_says_so(client):
    assert "does not attend" in client.refusal(422, "/attention", **INPUTS)


def test_a_fault_in_the_model_tells_the_client_no_details(serve):
    class Broken:
        def predict(self, *_):
            raise RuntimeError("a private detail")

    message = serve(Broken()).refusal(500, "/answer", inputs=INPUTS)
    assert message == "The server failed. Its terminal shows the cause."
