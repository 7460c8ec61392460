import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfbidaf.collection.passages import MOST_CHARACTERS, MOST_WORDS, cut
from tfbidaf.collection.wording import searchable, topic
from tfbidaf.documents.document import Document
from tfbidaf.documents.reading import parse_document

PIECES = [
    "Mira keeps bees. ",
    "word " * 50,
    "\n\n",
    "\r\n",
    "\r",
    "Note:",
    " ",
    "🐝",
    "杭州" * 400,
]


def sentences(count, subject="Mira"):
    return " ".join(f"{subject} kept {n} hives on the far side of Tolvan." for n in range(count))


def texts(text):
    return [passage.document.text for passage in cut(Document.verbatim(text))]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=30).map("".join))
def test_passages_are_short_and_add_up_to_the_document(text):
    document = Document.verbatim(text)
    passages = cut(document)
    assert "".join(part.text + gap for _, part, gap in passages) == text.lstrip()
    for start, part, gap in passages:
        assert text.startswith(part.text, start) and not gap.strip()
        assert 0 < len(part.text.split()) <= MOST_WORDS and len(part.text) <= MOST_CHARACTERS
        for offset in (0, len(part.text) - 1):
            assert part.place(offset) == document.place(start + offset)


@pytest.mark.parametrize("count", [13, 40, 1_500])
def test_a_long_paragraph_is_cut_between_sentences(count):
    found = texts(sentences(count).replace(" side", "\nside"))
    assert len(found) > 1
    assert all(text.startswith("Mira kept") and text.endswith("Tolvan.") for text in found)
    assert min(len(text.split()) for text in found) >= 50


def test_a_sentence_is_cut_only_if_it_cannot_fit():
    fits = "Jon sold " + "hives, " * 115 + "and bees."
    assert fits in texts(f"{sentences(6)} {fits} {sentences(6)}")
    first, second = texts("Jon sold " + "old hives, " * 70 + "and bees.")
    assert first.endswith("hives,") and second.startswith("old hives")


@pytest.mark.parametrize("text", ["x" * 5_000, "a" + " " * 5_000 + "b", "杭州" * 15_000])
def test_text_without_sentences_is_cut_too(text):
    found = texts(text)
    assert "".join(found) == text.replace(" ", "")
    assert max(map(len, found)) <= MOST_CHARACTERS


def test_a_plain_title_stays_with_what_follows():
    parts = [
        f"{number}. Duties of {name}\n\n{sentences(6, name)}" for number, name in enumerate("AB")
    ]
    assert texts("\n\n".join(parts)) == parts


def test_each_section_starts_a_passage_and_a_bare_heading_joins_the_next():
    source = b"# Lease\n\n## Rent\n\nIt is 900 crowns.\n\n## Pets\n\nCats are allowed.\n"
    rent, pets = (passage.document for passage in cut(parse_document(source, "a", ".md")))
    assert rent.text == "Lease\n\nRent\n\nIt is 900 crowns."
    assert rent.place(rent.text.index("900")) == (None, 5, "Rent")
    assert pets.place(pets.text.index("Cats")) == (None, 9, "Pets")


@pytest.mark.parametrize(
    ("text", "searched"),
    [
        ("the cathe-\n  dral", "the cathedral"),
        ("\x1b[32mpassed\x1b[0m", "passed"),
        ("a well-\nknown one", "a well-known one"),
        ("trea\xadsurer of the o\ufb03ce", "treasurer of the office"),
        ("Rent\n=======\nE\u0301mile\0pays \ud800", "Rent Émile pays ?"),
    ],
)
def test_words_are_searched_as_they_are_typed(text, searched):
    assert searchable(text) == searched


def test_the_topic_is_the_name_of_the_file_and_the_heading():
    assert topic("/home/mira/oven_user-guide.pdf.gz", "Cleaning") == "oven user guide: Cleaning"
    assert topic("/home/mira/Apache-2.0", None) == "Apache 2.0"
