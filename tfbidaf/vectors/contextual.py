"""Opens the encoder that gives a model its contextual vectors."""

from tfbidaf.config.schema import ContextualConfig
from tfbidaf.errors import TfbidafError
from tfbidaf.vectors import transformer
from tfbidaf.vectors.pretrained import PIECES, read_pieces
from tfbidaf.vectors.vocabulary import MARKERS, Encoder, Pieces

ENCODER_FILES = (transformer.CONFIG, PIECES, transformer.WEIGHTS)


def read_encoder(source: str, config: ContextualConfig) -> Encoder:
    folder = transformer.locate(source, ENCODER_FILES)
    names, whole = read_pieces(folder), transformer.read_transformer(folder)
    if (
        names[0] != "[PAD]"
        or not {*MARKERS} <= {*names}
        or len(names) > len(whole.weights["words"])
    ):
        raise TfbidafError(
            f"{folder / PIECES} is not the BERT vocabulary of this encoder. It must start with "
            f"[PAD], hold {', '.join(MARKERS)}, and have no more lines than the encoder has pieces."
        )
    if (config.layers or 0) > whole.layers:
        raise TfbidafError(
            f"model.embedding.contextual.layers is {config.layers}, but {source} has only "
            f"{whole.layers}. Lower it, or set it to null."
        )
    return Encoder(folder, Pieces(names), whole.lowest(config.layers or whole.layers))
