"""Every setting, with its type, range and default. The defaults are Blundell & Li's."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

Positive = Annotated[int, Field(gt=0)]
Count = Annotated[int, Field(ge=0)]
Width = Annotated[int, Field(gt=0, le=4096)]
Depth = Annotated[int, Field(ge=0, le=16)]
Fraction = Annotated[float, Field(ge=0, lt=1)]
Share = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(gt=0)]
Penalty = Annotated[float, Field(ge=0)]
_ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class DataConfig(Section):
    train: str | None = None
    dev: str | None = None
    holdout: Annotated[float, Field(gt=0, lt=1)] = 0.1


class TextConfig(Section):
    context_tokens: Annotated[int, Field(gt=0, le=2048)] = 250
    window_overlap: Count = 64
    question_tokens: Positive = 30
    answer_tokens: Positive = 16

    @model_validator(mode="after")
    def _windows_hold_answers(self) -> Self:
        if not self.answer_tokens <= self.window_overlap < self.context_tokens:
            raise ValueError(
                "window_overlap must be at least answer_tokens and less than context_tokens, "
                "so that every answer lies whole in some window"
            )
        return self


class VectorsConfig(Section):
    source: str | None = None
    keep: Positive = 100_000
    length: Rate | None = None
    trainable_words: Count = 0
    size: Width = 100

    @field_validator("source")
    @classmethod
    def _none_is_null(cls, source: str | None) -> str | None:
        return None if str(source).lower() == "none" else source


class CharactersConfig(Section):
    per_word: Annotated[int, Field(gt=0, le=64)] = 8
    lowercase: bool = True
    size: Width = 20
    filters: Width = 100
    width: Annotated[int, Field(gt=0, le=64)] = 5


class EmbeddingConfig(Section):
    characters: CharactersConfig | None = CharactersConfig()
    projection: Width | None = None
    match_features: bool = False
    highways: Depth = 1


class EncoderConfig(Section):
    layers: Annotated[int, Field(gt=0, le=16)] = 1


class AttentionConfig(Section):
    init: Annotated[Literal["xavier", "dot"], _ANY_CASE] = "xavier"
    layer_norm: bool = False
    project: bool = False
    question_summary: bool = False


class ModelingConfig(Section):
    self_attention: bool = False
    layers: Depth = 2


class OutputConfig(Section):
    kind: Annotated[Literal["bidaf", "chained", "answer_pointer"], _ANY_CASE] = "bidaf"


class ModelConfig(Section):
    hidden_size: Width = 200
    dropout: Fraction = 0.15
    dropout_mask: Annotated[Literal["per_token", "per_sequence"], _ANY_CASE] = "per_token"
    embedding: EmbeddingConfig = EmbeddingConfig()
    encoder: EncoderConfig = EncoderConfig()
    attention: AttentionConfig = AttentionConfig()
    modeling: ModelingConfig = ModelingConfig()
    output: OutputConfig = OutputConfig()

    @model_validator(mode="after")
    def _stages_fit(self) -> Self:
        if self.modeling.self_attention and not self.attention.project:
            raise ValueError(
                "modeling.self_attention adds to a flow of width 2h: set attention.project to true"
            )
        if self.attention.question_summary and not self.attention.project:
            raise ValueError("attention.question_summary needs attention.project set to true")
        if self.output.kind == "chained" and not self.modeling.layers:
            raise ValueError("output.kind 'chained' needs modeling.layers of at least 1")
        return self


class OptimizerConfig(Section):
    kind: Annotated[Literal["adam", "adadelta"], _ANY_CASE] = "adam"
    learning_rate: Rate = 0.001
    beta_2: Fraction = 0.999
    epsilon: Rate = 1e-8
    clip_norm: Rate = 5.0
    l2: Penalty = 0.0
    weight_decay: Penalty = 0.0
    warmup_steps: Count = 0
    halve_every: Positive | None = None
    linear_decay: Share = 0.0
    ema_decay: Fraction = 0.0


class TrainingConfig(Section):
    steps: Positive | None = None
    epochs: Rate | None = None
    batch_size: Positive = 100
    rival_share: Share = 0.0
    evaluate_every: Positive | None = None
    keep_best: Annotated[Literal["exact", "f1"], _ANY_CASE] = "f1"
    patience: Positive | None = None
    checkpoint_every: Positive = 100
    precision: Annotated[
        Literal["auto", "float32", "mixed_bfloat16", "mixed_float16"], _ANY_CASE
    ] = "auto"
    replicas: Annotated[Positive | Literal["auto"], _ANY_CASE] = "auto"

    @model_validator(mode="after")
    def _budget_and_pairs(self) -> Self:
        if self.steps and self.epochs:
            raise ValueError("give steps or epochs, and set the other to null")
        if self.rival_share and self.batch_size % 2:
            raise ValueError("batch_size must be even when rival_share is above 0")
        return self


class Config(Section):
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    data: DataConfig = DataConfig()
    text: TextConfig = TextConfig()
    vectors: VectorsConfig = VectorsConfig()
    model: ModelConfig = ModelConfig()
    optimizer: OptimizerConfig = OptimizerConfig()
    training: TrainingConfig = TrainingConfig()

    @model_validator(mode="after")
    def _words_have_an_embedding(self) -> Self:
        embedding = self.model.embedding
        if not (self.vectors.source or self.vectors.trainable_words or embedding.characters):
            raise ValueError(
                "words need vectors.source, vectors.trainable_words or model.embedding.characters"
            )
        return self
