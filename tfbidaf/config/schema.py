"""Every setting, with its type, range and default. The defaults are Blundell & Li's."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    field_validator,
    model_validator,
)

Positive = Annotated[int, Field(gt=0)]
Count = Annotated[int, Field(ge=0)]
Width = Annotated[int, Field(gt=0, le=4096)]
Depth = Annotated[int, Field(ge=0, le=16)]
Fraction = Annotated[float, Field(ge=0, lt=1)]
Share = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(gt=0)]
Penalty = Annotated[float, Field(ge=0)]
Merge = Literal["sum", "product", "average", "replace", "two_pointers"]
Pointer = Literal["bidaf", "chained", "answer_pointer", "additive", "bilinear"]
DropoutSite = Literal["vectors", "embedding", "similarity", "attended", "output"]
NEVER_ABSTAIN = 1.0  # As a threshold: no probability is above it.
ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class DataConfig(Section):
    train: str | None = None
    dev: str | None = None
    holdout: Annotated[float, Field(gt=0, lt=1)] = 0.1
    blank_answers: Annotated[Literal["skip", "unanswerable"], ANY_CASE] = "skip"


class TextConfig(Section):
    context_tokens: Annotated[int, Field(gt=0, le=2048)] = 250
    window_overlap: Count = 64
    question_tokens: Positive = 30
    answer_tokens: Positive = 16
    decoding: Annotated[Literal["joint", "length_prior", "independent"], ANY_CASE] = "joint"
    mend_slips: bool = False
    word_prior: Annotated[float, Field(ge=0, le=10)] = 0.0
    paragraph_tokens: Positive | None = None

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
    convolutions: Annotated[int, Field(gt=0, le=8)] = 1
    shared: bool = True
    join: Annotated[Literal["before_highways", "after_highways"], ANY_CASE] = "before_highways"


class ContextualConfig(Section):
    layers: Positive | None = None
    adapter_rank: Annotated[int, Field(ge=0, le=256)] = 8
    frozen_layers: Count = 0
    int8: bool = False


class EmbeddingConfig(Section):
    contextual: ContextualConfig | None = None
    characters: CharactersConfig | None = CharactersConfig()
    projection: Annotated[Width | Literal["hidden_size"] | None, ANY_CASE] = None
    projection_bias: bool = True
    match_features: bool = False
    exact_match: bool = False
    aligned_question: bool = False
    highways: Depth = 1

    @property
    def joins_late(self) -> bool:
        return bool(self.characters and self.characters.join == "after_highways")


class Stage(Section):
    """`layer` is a class in the user's file, and `options` go to its constructor."""

    layer: str | None = None
    options: dict[str, JsonValue] | None = None

    @model_validator(mode="after")
    def _layer_is_a_class(self) -> Self:
        if self.layer is not None and not self.layer.isidentifier():
            raise ValueError("layer is just the name of a class. Name its file with `code`")
        if self.options and not self.layer:
            raise ValueError("options go to a layer of your own: name it in layer")
        if self.layer and not getattr(self, "layers", 1):
            raise ValueError("layer takes the place of each of the layers, so there must be one")
        return self


class EncoderConfig(Stage):
    layers: Depth = 1
    shared: bool = True


class AttentionConfig(Stage):
    kind: Annotated[Literal["bidaf", "dot", "gated", "fully_aware", "none"], ANY_CASE] = "bidaf"
    query_to_context: Annotated[Literal["max", "product"], ANY_CASE] = "max"
    self_merge: Annotated[Merge | None, ANY_CASE] = None
    full: Annotated[Literal["linear", "pointers"] | None, ANY_CASE] = None
    init: Annotated[Literal["xavier", "dot"], ANY_CASE] = "xavier"
    layer_norm: bool = False
    project: bool = False
    question_summary: bool = False

    @model_validator(mode="after")
    def _options_fit(self) -> Self:
        if self.self_merge and self.full:
            raise ValueError("full attention has no second flow to merge: set self_merge to null")
        if self.layer and (self.self_merge or self.full):
            raise ValueError("layer takes the place of self_merge and full: set them to null")
        if self.kind != "bidaf" and (self.self_merge or self.full):
            raise ValueError("self_merge and full need kind 'bidaf'")
        if self.kind not in ("bidaf", "none") and self.query_to_context != "max":
            raise ValueError("the forms of query_to_context need kind 'bidaf'")
        return self


class ModelingConfig(Stage):
    gated_self_attention: bool = False
    self_attention: bool = False
    dense: bool = False
    self_matching: Annotated[Literal["additive", "dot", "fully_aware"] | None, ANY_CASE] = None
    layers: Depth = 2

    @model_validator(mode="after")
    def _matches_are_read(self) -> Self:
        if self.self_matching and not self.layers:
            raise ValueError("self_matching needs layers of at least 1, to read what it finds")
        return self


class OutputConfig(Stage):
    kind: Annotated[Pointer, ANY_CASE] = "bidaf"
    no_answer: Annotated[Literal["auto", "never", "token", "verifier"], ANY_CASE] = "auto"

    @property
    def abstains(self) -> bool:
        """Training turns `auto` into `verifier` if it meets unanswerable questions."""
        return self.no_answer in ("token", "verifier")


class ModelConfig(Section):
    hidden_size: Width = 200
    dropout: Fraction = 0.15
    dropout_mask: Annotated[Literal["per_token", "per_sequence"], ANY_CASE] = "per_token"
    dropout_at: list[Annotated[DropoutSite, ANY_CASE]] = ["embedding", "output"]
    recurrence: Annotated[Literal["lstm", "gru"], ANY_CASE] = "lstm"
    embedding: EmbeddingConfig = EmbeddingConfig()
    encoder: EncoderConfig = EncoderConfig()
    attention: AttentionConfig = AttentionConfig()
    modeling: ModelingConfig = ModelingConfig()
    output: OutputConfig = OutputConfig()

    @property
    def own_layers(self) -> dict[str, str]:
        """The user's classes, by their dotted keys."""
        stages = {name: each for name, each in self if isinstance(each, Stage)}
        return {f"model.{name}.layer": each.layer for name, each in stages.items() if each.layer}

    @model_validator(mode="after")
    def _stages_fit(self) -> Self:
        if self.modeling.self_attention and not self.attention.project:
            raise ValueError(
                "modeling.self_attention adds to a flow of width 2h: set attention.project to true"
            )
        if self.attention.question_summary and not self.attention.project:
            raise ValueError("attention.question_summary needs attention.project set to true")
        chained = self.output.kind == "chained" and not self.output.layer
        if chained and not self.modeling.layers:
            raise ValueError("output.kind 'chained' needs modeling.layers of at least 1")
        if chained and (self.modeling.dense or not self.attention.project):
            raise ValueError(
                "output.kind 'chained' adds to a flow of width 2h: set attention.project to true "
                "and modeling.dense to false"
            )
        if self.attention.full == "pointers" and self.output.no_answer != "token":
            raise ValueError(
                "with attention.full 'pointers', a pointer in the question means no answer: "
                "set output.no_answer to 'token'"
            )
        if self.attention.kind == "fully_aware" and not self.encoder.layers:
            raise ValueError("attention.kind 'fully_aware' needs encoder.layers of at least 1")
        if self.modeling.self_matching == "fully_aware" and self.attention.full == "pointers":
            raise ValueError(
                "modeling.self_matching 'fully_aware' reads the context's history, which "
                "attention.full 'pointers' does not keep"
            )
        if self.embedding.joins_late and not self.embedding.highways:
            raise ValueError("embedding.characters.join 'after_highways' needs a highway")
        return self


class OptimizerConfig(Section):
    kind: Annotated[Literal["adam", "adadelta"], ANY_CASE] = "adam"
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
    teacher: str | Annotated[list[str], Field(min_length=1)] | None = None
    teacher_weight: Share = 0.7
    borrowed_questions: Share = 0.0
    evaluate_every: Positive | None = None
    keep_best: Annotated[Literal["exact", "f1", "last"], ANY_CASE] = "f1"
    patience: Positive | None = None
    checkpoint_every: Positive = 100
    precision: Annotated[
        Literal["auto", "float32", "mixed_bfloat16", "mixed_float16"], ANY_CASE
    ] = "auto"
    compile: Annotated[bool | Literal["auto"], ANY_CASE] = "auto"
    replicas: Annotated[Positive | Literal["auto"], ANY_CASE] = "auto"
    strategy: Annotated[Literal["auto", "mirrored", "multi_worker"], ANY_CASE] = "auto"

    @model_validator(mode="after")
    def _budget_and_pairs(self) -> Self:
        if self.steps and self.epochs:
            raise ValueError("give steps or epochs, and set the other to null")
        if self.rival_share and self.batch_size % 2:
            raise ValueError("batch_size must be even when rival_share is above 0")
        if self.patience and self.keep_best == "last":
            raise ValueError("patience needs a score to watch: set keep_best to f1 or exact")
        return self


class AugmentationConfig(Section):
    typed_questions: Share = 0.0
    capitals: Share = 0.0
    surrounded: Share = 0.0
    excerpts: Share = 0.0
    excerpt_tokens: Positive = 48
    decoys: Share = 0.0

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        if self.surrounded + self.excerpts > 1:
            raise ValueError(
                "surrounded and excerpts exclude each other, so their sum is at most 1"
            )
        return self


class AbstentionConfig(Section):
    threshold: Share | None = None
    unanswerable_share: Annotated[float, Field(gt=0, lt=1)] | None = None


class Config(Section):
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    start_from: str | None = None
    data: DataConfig = DataConfig()
    text: TextConfig = TextConfig()
    vectors: VectorsConfig = VectorsConfig()
    model: ModelConfig = ModelConfig()
    optimizer: OptimizerConfig = OptimizerConfig()
    training: TrainingConfig = TrainingConfig()
    augmentation: AugmentationConfig = AugmentationConfig()
    abstention: AbstentionConfig = AbstentionConfig()
    _code: Path | None = None

    @property
    def code(self) -> Path | None:
        """The file of the model's own layers. It is no setting: never read, never stored."""
        return self._code

    def using(self, code: Path | None) -> Self:
        other = self.model_copy()
        other._code = code
        return other

    @model_validator(mode="after")
    def _words_have_an_embedding(self) -> Self:
        embedding = self.model.embedding
        if embedding.contextual and not self.vectors.source:
            raise ValueError(
                "model.embedding.contextual needs an encoder: name it in vectors.source"
            )
        has_table = self.vectors.trainable_words or not embedding.contextual
        if not has_table and (embedding.aligned_question or embedding.joins_late):
            raise ValueError(
                "with contextual vectors, aligned_question and characters that join after the "
                "highways need vectors.trainable_words"
            )
        if self.vectors.source or self.vectors.trainable_words:
            return self
        if not embedding.characters:
            raise ValueError(
                "words need vectors.source, vectors.trainable_words or model.embedding.characters"
            )
        if embedding.aligned_question or embedding.joins_late:
            raise ValueError(
                "aligned_question, and characters that join after the highways, need word "
                "vectors: set vectors.source or vectors.trainable_words"
            )
        return self

    @model_validator(mode="after")
    def _threshold_has_a_use(self) -> Self:
        if self.model.output.no_answer == "never" and self.abstention.threshold is not None:
            raise ValueError("abstention.threshold is set, but model.output.no_answer is 'never'")
        return self
