"""The second stage: reads the context and the question, each on its own."""

from tfbidaf.model.parts import Pair, Parts


def encoder(parts: Parts, tokens: Pair) -> list[Pair]:
    """Returns each word's history: its embedding, and then its state after each layer."""
    config, history = parts.config.encoder, [tokens]
    for number in range(config.layers):
        of_context = of_question = parts.recurrent_layer(f"encoder_{number}", config)
        if not config.shared:
            of_question = parts.recurrent_layer(f"question_encoder_{number}", config)
        context = parts.dropout(of_context(history[-1].context, parts.masks.context))
        question = parts.dropout(of_question(history[-1].question, parts.masks.question))
        history.append(Pair(context, question))
    return history
