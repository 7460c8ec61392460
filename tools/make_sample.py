"""Writes tfbidaf/data/sample.jsonl, the data of the quick start.

A language model wrote the sentence and question patterns below. This script fills them with
invented names and numbers, so nothing in the sample is a fact, and it is far easier than SQuAD.
"""

import json
import random
from pathlib import Path
from typing import Any

PASSAGES = 240
SENTENCES = 6
QUESTIONS = 4

# Ways to state one fact, and the questions that ask for each of its slots.
FACTS: list[tuple[list[str], dict[str, list[str]]]] = [
    (
        ["{town} was founded in {year} by {person}.", "{person} laid out the town in {year}."],
        {
            "year": ["When was {town} founded?", "In what year did the town begin?"],
            "person": ["Who founded {town}?", "Who was the founder of the town?"],
        },
    ),
    (
        ["About {count} people live there today.", "The last census found {count} residents."],
        {"count": ["How many people live in {town}?", "What is the population of {town}?"]},
    ),
    (
        [
            "Its traders sell {goods} to {place}.",
            "Barges bound for {place} leave each week, loaded with {goods}.",
        ],
        {
            "goods": ["What does {town} export?", "Which goods leave the town?"],
            "place": ["Where do the town's goods go?", "Which city buys from {town}?"],
        },
    ),
    (
        [
            "The stone bridge, designed by {person}, opened in {year}.",
            "In {year} a bridge by the engineer {person} replaced the ferry.",
        ],
        {
            "year": ["When did the bridge open?", "In which year was the bridge finished?"],
            "person": ["Who designed the bridge?", "Which engineer built the bridge?"],
        },
    ),
    (
        [
            "The old mill closed in {year} because of {cause}.",
            "After {cause}, the mill was given up in {year}.",
        ],
        {
            "year": ["When did the mill close?", "In what year did the mill stop work?"],
            "cause": ["Why did the mill close?", "What caused the end of the mill?"],
        },
    ),
    (
        [
            "The library holds {count} books, most of them given by {person}.",
            "{person} left {count} volumes to the library.",
        ],
        {
            "count": ["How many books are in the library?", "How large is the library?"],
            "person": ["Who gave books to the library?", "Whose gift filled the library?"],
        },
    ),
    (
        [
            "Every {month} a fair celebrates {goods}.",
            "A market for {goods} fills the square in {month}.",
        ],
        {
            "month": ["When is the fair held?", "In which month is the market?"],
            "goods": ["What is sold at the fair?", "What does the market celebrate?"],
        },
    ),
    (
        [
            "The painter {person} grew up here before moving to {place}.",
            "{place} later became the home of {person}, a painter born in {town}.",
        ],
        {
            "person": ["Which painter came from {town}?", "Who was the town's painter?"],
            "place": ["Where did the painter move?", "In which city did the painter settle?"],
        },
    ),
    (
        [
            "A railway has run to {place} since {year}.",
            "The first train arrived from {place} in {year}.",
        ],
        {
            "place": ["Where does the railway lead?", "Which city is on the railway line?"],
            "year": ["When did trains reach {town}?", "When was the railway opened?"],
        },
    ),
]
SYLLABLES = ["ka", "lo", "mir", "ten", "va", "dor", "si", "bel", "ru", "nam", "os", "fi", "gar"]
GOODS = ["honey", "blue glass", "smoked eel", "wool", "copper bells", "dried plums", "rope", "salt"]
CAUSES = ["a long drought", "a fire", "the spring floods", "cheap imports", "a miners' strike"]
MONTHS = ["January", "March", "April", "June", "August", "September", "November"]


def make_passage(chance: random.Random, number: int) -> dict[str, Any]:
    def name() -> str:
        return "".join(chance.sample(SYLLABLES, chance.randint(2, 3))).capitalize()

    town = name()
    context = f"{town} is a town on the river {name()}."
    qas: list[dict[str, Any]] = []
    for patterns, questions in chance.sample(FACTS, SENTENCES):
        slots = {
            "town": town,
            "person": f"{name()} {name()}",
            "place": name(),
            "year": str(chance.randint(1500, 1950)),
            "count": f"{chance.randint(8, 900) * 50:,}",
            "goods": chance.choice(GOODS),
            "cause": chance.choice(CAUSES),
            "month": chance.choice(MONTHS),
        }
        pattern, slot = chance.choice(patterns), chance.choice(list(questions))
        start = len(context) + 1 + len(pattern.partition(f"{{{slot}}}")[0].format(**slots))
        context += " " + pattern.format(**slots)
        answers = [{"text": slots[slot], "answer_start": start}]
        qas.append({"question": chance.choice(questions[slot]).format(**slots), "answers": answers})
    chosen = enumerate(chance.sample(qas, QUESTIONS))
    return {"context": context, "qas": [{"id": f"s{number}-{n}", **qa} for n, qa in chosen]}


if __name__ == "__main__":
    seeded = random.Random(0)
    lines = [json.dumps(make_passage(seeded, number)) + "\n" for number in range(PASSAGES)]
    (Path(__file__).parent.parent / "tfbidaf/data/sample.jsonl").write_text("".join(lines))
