import pytest

from tfbidaf.config.schema import TextConfig
from tfbidaf.text.tokenizer import tokenize
from tfbidaf.text.windows import cut, for_answering

TEXT = TextConfig(context_tokens=12, window_overlap=2, answer_tokens=2, paragraph_tokens=4)


def read(text):
    passage = tokenize(text)
    return [
        "".join(passage.words[window.start :][: window.length])
        for window in for_answering(passage, TEXT)
    ]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("a b c d.\n\ne f g h.\n\ni j k l.", ["abcd.", "efgh.", "ijkl."]),
        ("a b c d.\n\ne f g h.", ["abcd.efgh."]),
        ("a b c d.\ne f g h.\n\ni j k l.", ["abcd.efgh.", "ijkl."]),
        ("a b c d.\n\nx\n\ne f g h i.", ["abcd.", "x.efghi."]),
        ("a b c d.\n\ne f g h:\n\ni j k l.", ["abcd.", "efgh:ijkl."]),
        ("a b c d.\n\ne f g h i.\n\nx y", ["abcd.", "efghi.xy"]),
        ("a b c.\n\nd e f g h i j k l m n o p.", ["abc.", "defghijk", "jklmnop."]),
    ],
    ids=["paragraphs", "one window", "wrapped", "heading", "lead-in", "last line", "long one"],
)
def test_a_long_text_is_cut_after_its_paragraphs(text, wanted):
    assert read(text) == wanted


def test_without_the_setting_paragraphs_do_not_count():
    passage = tokenize("a b c d.\n\n" * 200)
    assert for_answering(passage, TextConfig()) == cut(1000, TextConfig())
