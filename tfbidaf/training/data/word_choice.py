"""Decides which words get a row in the embedding table."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from tfbidaf.config.schema import ContextualConfig, VectorsConfig
from tfbidaf.console import log
from tfbidaf.errors import TfbidafError
from tfbidaf.text.spelling import bare
from tfbidaf.vectors.contextual import read_encoder
from tfbidaf.vectors.pretrained import Vectors, read_vectors
from tfbidaf.vectors.vocabulary import RESERVED, Vocabulary


def build_vocabulary(
    counts: Mapping[str, int], config: VectorsConfig, contextual: ContextualConfig | None = None
) -> Vocabulary:
    """Builds it from the number of times that each token occurs in the training text."""
    encoder = read_encoder(str(config.source), contextual) if contextual else None
    if encoder:
        config = config.model_copy(update={"source": None})
    forms, vectors = _forms_and_vectors(counts, config)
    known = set(vectors.words) if vectors else set()
    # Words seen once stay unknown, which teaches the model what to do with an unknown word.
    trained = [
        word
        for word, count in forms.most_common(config.trainable_words)
        if word in known or count > 1
    ]
    seen = [word for word, _ in forms.most_common() if word in known]
    words = list(dict.fromkeys([*RESERVED, *trained, *seen, *(vectors.words if vectors else [])]))
    return Vocabulary(
        words,
        vectors.select(words) if vectors else None,
        len(RESERVED) + len(trained) if config.trainable_words else 0,
        encoder,
    )


def extend_vocabulary(
    old: Vocabulary, counts: Mapping[str, int], config: VectorsConfig
) -> Vocabulary:
    """Appends the new words that have a pretrained vector. Old words keep their ids and rows."""
    if old.vectors is None:
        return old
    forms, vectors = _forms_and_vectors(counts, config)
    assert vectors is not None
    old_ids = {word: row for row, word in enumerate(old.words)}
    common = [word for word in vectors.words if word in old_ids][:1000]
    stored = old.vectors[[old_ids[word] for word in common]]
    given = vectors.select(common)
    if not common or stored.shape != given.shape or not np.allclose(stored, given, atol=0.02):
        raise TfbidafError(
            f"{config.source} holds other vectors than the model was trained with. "
            "Pass the original ones with `vectors`."
        )
    new = [word for word in vectors.words if word in forms and word not in old_ids]
    if new:
        log.info(f"  {len(new):,} new words get their pretrained vectors.")
    return Vocabulary(old.words + new, np.vstack([old.vectors, vectors.select(new)]), old.trainable)


def _forms_and_vectors(
    counts: Mapping[str, int], config: VectorsConfig
) -> tuple[Counter[str], Vectors | None]:
    """Counts tokens under the form that lookup finds: as written, lower-cased or bare."""
    spellings = {word: (word, word.lower(), bare(word)) for word in counts}
    wanted = {form for own in spellings.values() for form in own}
    vectors = read_vectors(config, wanted) if config.source else None
    known = set(vectors.words) if vectors else set()
    forms: Counter[str] = Counter()
    for word, count in counts.items():
        forms[next((form for form in spellings[word] if form in known), word.lower())] += count
    if vectors:
        found = [count for word, count in forms.items() if word in known]
        if not found:
            raise TfbidafError(
                f"No word of the training data is in {config.source}. "
                "Pass vectors for its language with `vectors`, or `vectors='none'`."
            )
        log.info(
            f"Vectors cover {len(found):,} of {len(forms):,} training words, "
            f"{sum(found) / forms.total():.1%} of the text."
        )
    return forms, vectors
