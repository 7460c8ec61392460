"""The first stage: a vector for each token. Work on a word alone is done once for the batch."""

from keras import layers, ops

from tfbidaf.layers import CharCNN, Highway
from tfbidaf.layers.common import Tensor
from tfbidaf.layers.contextual import ContextualVectors, StatesAt
from tfbidaf.layers.matching import AlignedQuestion, SentenceOverlap, WordMatch
from tfbidaf.layers.word_vectors import FrozenVectors, TrainedVectors
from tfbidaf.model.parts import Pair, Parts
from tfbidaf.vectors.transformer import Transformer
from tfbidaf.vectors.vocabulary import CONTEXTUAL, Vocabulary


def embedding(parts: Parts, vocabulary: Vocabulary) -> Pair:
    config = parts.config.embedding
    frozen, vectors = _word_vectors(parts, vocabulary)
    spellings = _spellings(parts)
    tables = [] if vectors is None else [vectors]
    if spellings and not config.joins_late:
        tables = [
            ops.concatenate([*tables, each], axis=-1) if tables else each for each in spellings
        ]
    if vocabulary.encoder:
        tokens = _add_contextual(parts, tables, vocabulary.encoder.transformer)
    else:
        tokens = _project(parts, tables)
    if config.match_features:
        tokens = _add_match_features(parts, tokens, frozen)
    if config.exact_match or config.aligned_question:
        tokens = _join_drqa_features(parts, tokens, vectors)
    for number in range(config.highways):
        tokens = Pair(*map(Highway(name=f"highway_{number}"), tokens))
    if config.joins_late:
        late = (parts.dropout(each) for each in _spread(parts, spellings))
        tokens = Pair(*(ops.concatenate(two, axis=-1) for two in zip(tokens, late, strict=True)))
    return tokens


def _word_vectors(parts: Parts, vocabulary: Vocabulary) -> tuple[Tensor, Tensor]:
    """Returns the frozen vectors, and their sum with the trained ones. Either may be `None`."""
    table, trainable = vocabulary.vectors, vocabulary.trainable
    if table is None and not trainable:
        return None, None
    ids, frozen, size, scale = parts.input("word_ids"), None, parts.vector_size, 0.3
    if table is not None:
        lookup = FrozenVectors(len(table), table.shape[1], name="frozen_vectors")
        frozen, size, scale = lookup(ids), table.shape[1], 0.0
        lookup.table.assign(table)
    if not trainable:
        return frozen, frozen
    trained = TrainedVectors(trainable, size, scale, name="trained_vectors")(ids)
    return frozen, trained if frozen is None else frozen + trained


def _spellings(parts: Parts) -> list[Tensor]:
    """Returns no table, one for both sides, or the context's and the question's."""
    if not (config := parts.config.embedding.characters):
        return []
    characters = parts.input("word_characters", config.per_word)
    sizes = config.filters, config.width, config.size
    return [
        CharCNN(*sizes, convolutions=config.convolutions, name=name)(characters)
        for name in (["char_cnn"] if config.shared else ["char_cnn", "question_char_cnn"])
    ]


def _spread(parts: Parts, tables: list[Tensor]) -> Pair:
    return Pair(
        ops.take(tables[0], parts.rows.context, axis=0),
        ops.take(tables[-1], parts.rows.question, axis=0),
    )


def _projection(parts: Parts) -> layers.Layer:
    config = parts.config.embedding
    width = parts.config.hidden_size if config.projection == "hidden_size" else config.projection
    if not width:
        return layers.Identity(name="no_projection")
    return layers.Dense(width, use_bias=config.projection_bias, name="projection")


def _add_contextual(parts: Parts, tables: list[Tensor], transformer: Transformer) -> Pair:
    """A word has the state of its first piece, and a no-answer token has that of [CLS]."""
    config = parts.config.embedding.contextual
    assert config
    shapes = {name: weight.shape for name, weight in transformer.weights.items()}
    sizes = transformer.heads, transformer.epsilon, config.adapter_rank, config.frozen_layers
    encoder = ContextualVectors(shapes, *sizes, name=CONTEXTUAL)
    states = encoder(parts.input("pieces", None), parts.input("segments", None))
    for name, weight in transformer.weights.items():
        encoder.frozen[name].assign(weight)
    places = (parts.input(f"{side}_places", None) for side in Pair._fields)
    pick, project = StatesAt(name="states_at"), _projection(parts)
    sides = [pick(states, ops.pad(each, [[0, 0], [parts.lead, 0]])) for each in places]
    if tables:
        sides = [
            ops.concatenate(two, -1) for two in zip(sides, _spread(parts, tables), strict=True)
        ]
    tokens = (project(parts.dropout(side, "vectors")) for side in sides)
    return Pair(*(parts.dropout(side, "embedding") for side in tokens))


def _project(parts: Parts, tables: list[Tensor]) -> Pair:
    project = _projection(parts)
    if (
        parts.config.dropout and "vectors" in parts.config.dropout_at
    ):  # Each token has its own mask.
        tokens = Pair(*(project(parts.dropout(side)) for side in _spread(parts, tables)))
    else:
        tokens = _spread(parts, [project(table) for table in tables])
    return Pair(*(parts.dropout(side, "embedding") for side in tokens))


def _add_match_features(parts: Parts, tokens: Pair, frozen: Tensor) -> Pair:
    def widen(values: Tensor, name: str) -> Tensor:
        return layers.Dense(tokens.context.shape[-1], use_bias=False, name=name)(values)

    keys, mask = parts.input("word_keys", 2), parts.masks.question
    in_context, in_question, matches = WordMatch(name="match")(*parts.rows, keys, frozen)
    stops = ops.take(parts.input("word_stops"), parts.rows.context, axis=0)
    overlap = SentenceOverlap(name="overlap")(tokens.question, mask, matches, stops)
    in_context = ops.concatenate([in_context, overlap], axis=-1)
    context = tokens.context + widen(in_context, "context_features")
    question = tokens.question + widen(in_question, "question_features")
    return Pair(context, question)


def _join_drqa_features(parts: Parts, tokens: Pair, vectors: Tensor) -> Pair:
    """The question gets zeros in their place, so that one encoder can read both sides."""
    config, features = parts.config.embedding, []
    if config.exact_match:
        in_context = WordMatch(name="exact_match")(*parts.rows, parts.input("word_keys", 2))[0]
        features.append(in_context[:, :, 1:2])  # The same word, in any letter case.
    if config.aligned_question:
        aligned = AlignedQuestion(name="aligned")(*_spread(parts, [vectors]), parts.masks.question)
        features.append(parts.dropout(aligned, "embedding"))
    extra = sum(feature.shape[-1] for feature in features)
    return Pair(
        ops.concatenate([tokens.context, *features], axis=-1),
        ops.pad(tokens.question, [[0, 0], [0, 0], [0, extra]]),
    )
