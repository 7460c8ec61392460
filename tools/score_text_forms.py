"""Scores a fixed sample of questions, with them and their passages in the forms of real text."""

import argparse
import random
import re
import textwrap
import unicodedata
from collections.abc import Callable

from tabulate import tabulate

from tfbidaf.cli import common
from tfbidaf.data.sources import read_examples
from tfbidaf.data.typed import keywords, typed
from tfbidaf.evaluation import scoring

_LIGATURES = {"ffi": "ﬃ", "ffl": "ﬄ", "ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ", "st": "ﬆ"}


def typeset(text: str) -> str:
    """Uses every ligature, decomposes every accent, and puts a soft hyphen into each long word."""
    text = re.sub(r"\b([^\W\d_]{3})(?=[^\W\d_]{3})", "\\1\xad", text)
    return unicodedata.normalize(
        "NFD", re.sub("|".join(_LIGATURES), lambda m: _LIGATURES[m[0]], text)
    )


def hyphenate(text: str) -> str:
    """Wraps at 40 columns, and breaks each line's last word if it is long."""
    lines = textwrap.wrap(text, 40, break_on_hyphens=False, break_long_words=False)
    return re.sub(r"(?<=[a-z]{3})([a-z]{3})\n", r"-\n\1 ", "\n".join(lines))


FORMS: dict[str, Callable[[str], str]] = {
    "As it is": str,
    "Ligatures, soft hyphens, decomposed accents": typeset,
    "Wrapped and hyphenated": hyphenate,
    "Lower case": str.lower,
    "Capitals": str.upper,
}
QUESTION_FORMS: dict[str, Callable[[str, random.Random], str]] = {
    "Question as typed": typed,
    "Question as typed keywords": lambda question, draw: keywords(typed(question, draw)),
}


def restore(answer: str) -> str:
    """Undoes those forms in an answer, since the official scorer would not."""
    answer = re.sub("\xad|-\n", "", answer)
    for letters, ligature in _LIGATURES.items():
        answer = answer.replace(ligature, letters)
    return unicodedata.normalize("NFC", answer)


@common.command
def main(arguments: common.Arguments) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="squad/v1.1:validation", help=common.DATA_HELP)
    parser.add_argument("--questions", type=common.positive, default=2000)
    common.add_model_options(parser)
    options = parser.parse_args(arguments)
    examples = read_examples(options.data)
    sample = random.Random(0).sample(examples, min(options.questions, len(examples)))
    reader, rows = common.load_reader(options), []
    questions, contexts = [e.question for e in sample], [e.context for e in sample]
    asked = {name: (questions, [*map(form, contexts)]) for name, form in FORMS.items()}
    for name, retype in QUESTION_FORMS.items():
        draw = random.Random(0)
        asked[name] = [retype(question, draw) for question in questions], contexts
    for name, texts in asked.items():
        found = reader(*texts)
        scores = scoring.score(sample, [restore(each["answer"]) for each in found])
        rows.append((name, scores["exact"], scores["f1"]))
    print(tabulate(rows, ["Form", "EM", "F1"], "github", floatfmt=".2f"))


if __name__ == "__main__":
    raise SystemExit(main())
