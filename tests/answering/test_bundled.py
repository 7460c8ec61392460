"""The bundled readers. Those of release 0.1 are also stored models of formats 1 and 2."""

import pytest

import tfbidaf
from tfbidaf.answering.network import Member
from tfbidaf.answering.reader import Reader
from tfbidaf.config.loading import load_config
from tfbidaf.model.builder import build_for_answering, build_model, set_weights
from tfbidaf.storage import graphs, models
from tfbidaf.storage.files import read_arrays
from tfbidaf.training.keras_network import KerasNetwork

RECIPES = {
    "squad1-0.1": "fast.yaml",
    "squad2-0.1": "fast-v2.yaml",
    "squad1": "fast-taught.yaml",
    "squad2": "fast-v2-rivals.yaml",
    "squad2-minilm": "minilm-last.yaml",
}


@pytest.mark.parametrize("name", RECIPES)
def test_it_is_small_and_holds_the_weights_of_its_recipe(name, bundled_vectors):
    folder = models.BUNDLED / name
    assert sum(path.stat().st_size for path in folder.iterdir()) < 5_000_000
    config = load_config(folder / models.CONFIG)
    assert models.without_paths(config) == models.without_paths(load_config(RECIPES[name]))
    model = build_model(config, models.read_model(folder).vocabulary)
    stored = {key: array.shape for key, array in read_arrays(folder / models.WEIGHTS)[0].items()}
    assert stored == {weight.path: weight.shape for weight in model.trainable_weights}


@pytest.mark.parametrize("name", RECIPES)
def test_its_graph_gives_what_its_keras_model_gives(name, bundled_vectors):
    stored = models.read_model(models.BUNDLED / name)
    assert (stored.folder / graphs.GRAPH).exists()
    model = build_for_answering(stored.config, stored.vocabulary)
    set_weights(model, stored.weights)
    member = Member.of(KerasNetwork(model), stored.config, stored.vocabulary)
    asked = "Who keeps bees?", ["Mira keeps bees. Olaf does not.", "Ann does."]
    wanted = Reader([member], stored.threshold)(*asked)
    tolerance = 0.05 if stored.vocabulary.encoder else 1e-5  # That one answers in int8.
    assert tfbidaf.load(name)(*asked) == [pytest.approx(each, abs=tolerance) for each in wanted]


def test_it_finds_an_answer_deep_in_a_document(bundled_vectors):
    weather = "The morning was cold, and rain fell on the hills until noon. " * 100
    document = f"{weather}The lighthouse was designed by Ada Verlin in 1871. {weather}"
    answers = tfbidaf.load(vectors=bundled_vectors)(
        ["Who designed the lighthouse?", "When was the lighthouse designed?"], document
    )
    assert [answer["answer"] for answer in answers] == ["Ada Verlin", "1871"]


@pytest.mark.parametrize("name", ["squad2", "squad2-minilm"])
def test_it_abstains_on_a_long_document_that_lacks_the_answer(name, bundled_vectors):
    weather = "The morning was cold, and rain fell on the hills until noon. " * 100
    documents = [f"{weather}The lighthouse was designed by Ada Verlin in 1871. {weather}", weather]
    answers = tfbidaf.load(name)("Who designed the lighthouse?", documents)
    assert [answer["answer"] for answer in answers] == ["Ada Verlin", ""]


FOUNDERS = "Ivo Brandt founded the hospital. Oda Fenwick founded the orchestra. Lena Marsh sang."
BUILT = "The lighthouse was built in 1904. The ob-\nservatory was built in 1987. "
REAL_TEXT = [
    ("Who signed the lease?", "It was signed by Mira Holm\n\nTolvan Harbour Office", "Mira Holm"),
    ("When was Émile born?", "O\u0308rjan was born in 1950. E\u0301mile was born in 1971.", "1971"),
    ("When was Orjan born?", "Émile was born in 1971. Örjan was born in 1962.", "1962"),
    ("When was the cathedral built?", BUILT + "The ca-\nthedral was built in 1650.", "1650"),
    ("Who founded the orchestra?", FOUNDERS.replace("orches", "or\xadches\xad"), "Oda Fenwick"),
    (
        "When was the office flooded?",
        "The mill was ﬂooded in 1902. The oﬃce was ﬂooded in 1931.",
        "1931",
    ),
    ("Who founded the orchestra?", FOUNDERS.upper(), "ODA FENWICK"),
    (
        "What is the rent?",
        "| Deposit | 900 euros |\n| Rent | 450 euros |\n| Water | 30 euros |",
        "450 euros",
    ),
    ("Who built the ferry?", "The ferry was built by Mira Holm in 1904.\n\n" * 50, "Mira Holm"),
]


def test_the_encoder_reads_odd_spellings_as_the_plain_ones(bundled_vectors):
    plain = "The office was flooded in 1931, and the orchestra was founded by Emile Holm."
    odd = plain.replace("ffi", "ﬃ").replace("orches", "or\xadches-\n").replace("E", "E\u0301")
    found = tfbidaf.load("squad2-minilm")("Who founded the orchestra?", [plain, odd, plain.upper()])
    assert [each["answer"] for each in found] == ["Emile Holm", "E\u0301mile Holm", "EMILE HOLM"]
    assert len({each["score"] for each in found}) == 1


@pytest.mark.parametrize(
    ("name", "least_score"), [("squad1", 0.3), ("squad2", 0.3), ("squad2-minilm", 0.15)]
)
def test_it_reads_text_as_it_comes(name, least_score, bundled_vectors):
    questions, contexts, wanted = zip(*REAL_TEXT, strict=True)
    answers = tfbidaf.load(name)(questions, contexts)
    assert tuple(answer["answer"] for answer in answers) == wanted
    assert min(answer["score"] for answer in answers) > least_score


@pytest.mark.parametrize("name", ["squad1", "squad2", "squad2-minilm"])
def test_a_slip_changes_nothing(name, bundled_vectors):
    meant, typed = tfbidaf.load(name)(
        ["who founded the orchestra", "who fuonded the orcestra"], FOUNDERS
    )
    assert typed == pytest.approx(meant, abs=1e-5)
    assert typed["answer"] == "Oda Fenwick"
