"""Sorts questions into groups, and scores each group with a confidence interval."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from tfbidaf.report.intervals import Estimate, difference, estimate
from tfbidaf.report.outcomes import Dataset, Outcome

_OTHER = "(other)"
_COMMON_SHARE = 0.01  # On SQuAD's dev set, about Blundell & Li's 100 questions.
_MOST_WORDS = 12
_LENGTHS = {"no answer": 0, "1-2": 2, "3-4": 4, "5-9": 9, "10-15": 15, "16+": np.inf}
_BINS = 10


class Grouping(NamedTuple):
    """`of` gives each question's index into `names`. No group is empty."""

    names: list[str]
    of: np.ndarray


class Row(NamedTuple):
    """One group. `exact` and `f1` have an entry for each model, the gains for all but the first."""

    name: str
    questions: int
    answer_length: float | None
    exact: list[Estimate]
    f1: list[Estimate]
    exact_gain: list[Estimate]
    f1_gain: list[Estimate]


def by_first_word(data: Dataset) -> Grouping:
    words = [
        next((token.lower() for token in tokens if token[0].isalnum()), _OTHER)
        for tokens in data.questions
    ]
    counts = Counter(words).most_common(_MOST_WORDS)
    common = [word for word, count in counts if count > _COMMON_SHARE * len(words)]
    return _grouping([word if word in common else _OTHER for word in words], [*common, _OTHER])


def by_answer_length(data: Dataset) -> Grouping:
    lengths = np.maximum(data.answer_lengths, data.answerable)
    names = list(_LENGTHS)
    return _grouping([names[at] for at in np.searchsorted([*_LENGTHS.values()], lengths)], names)


def by_topic(data: Dataset, topics: int, rank: int) -> Grouping:
    """Clusters the articles, and names each cluster by the terms that most set it apart."""
    articles: dict[str, dict[str, None]] = {}
    for example in data.examples:
        articles.setdefault(example.title or example.context, {})[example.context] = None
    vectoriser = TfidfVectorizer(
        stop_words="english", sublinear_tf=True, token_pattern=r"\b[^\W\d_]{2,20}\b"
    )
    texts = [" ".join(passages) for passages in articles.values()]
    if len(texts) < 2 or len({*vectoriser.build_analyzer()(" ".join(texts)[:100_000])}) < 2:
        return Grouping(["all"], np.zeros(len(data.examples), int))
    weights = vectoriser.fit_transform(texts)
    with np.errstate(invalid="ignore", divide="ignore"):  # Like articles have no variance.
        reduced = TruncatedSVD(min(rank, *weights.shape), random_state=0).fit_transform(weights)
    points = normalize(reduced).round(6)
    count = min(topics, len(np.unique(points, axis=0)))
    clusters = KMeans(count, n_init=10, random_state=0).fit_predict(points)
    terms, names = vectoriser.get_feature_names_out(), {}
    for number, (cluster, _) in enumerate(Counter(clusters).most_common(), 1):
        lead = np.asarray(weights[clusters == cluster].mean(0) - weights.mean(0)).ravel()
        names[cluster] = f"{number}. " + ", ".join(terms[np.argsort(-lead, kind="stable")[:3]])
    of_article = dict(zip(articles, clusters, strict=True))
    labels = [names[of_article[example.title or example.context]] for example in data.examples]
    return _grouping(labels, list(names.values()))


def score_groups(grouping: Grouping, data: Dataset, outcomes: Sequence[Outcome]) -> list[Row]:
    return [
        _score_group(name, grouping.of == number, data, outcomes)
        for number, name in enumerate(grouping.names)
    ]


def _score_group(name: str, members: np.ndarray, data: Dataset, outcomes: Sequence[Outcome]) -> Row:
    lengths = data.answer_lengths[members & data.answerable]
    exact = [outcome.exact[members] for outcome in outcomes]
    f1 = [outcome.f1[members] for outcome in outcomes]
    return Row(
        name,
        int(members.sum()),
        lengths.mean() if lengths.size else None,
        [estimate(each) for each in exact],
        [estimate(each) for each in f1],
        [difference(each, exact[0]) for each in exact[1:]],
        [difference(each, f1[0]) for each in f1[1:]],
    )


def reliability(outcome: Outcome) -> np.ndarray:
    """Returns the mean score, the share of exact answers and the count of each bin in use."""
    bins = (outcome.confidence * _BINS).astype(int).clip(max=_BINS - 1)
    members = [bins == each for each in np.unique(bins)]
    return np.array(
        [(outcome.confidence[m].mean(), outcome.exact[m].mean() / 100, m.sum()) for m in members]
    ).T


def _grouping(labels: list[str], order: list[str]) -> Grouping:
    present = set(labels)
    names = [name for name in dict.fromkeys(order) if name in present]
    return Grouping(names, np.array([names.index(label) for label in labels]))
