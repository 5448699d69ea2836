"""Every setting, checked. Values and their meanings are in workflow/presets/base.yaml."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from corefweave.corpora.registry import CORPORA
from corefweave.documents import Kind

Effort = Literal["fast", "accurate"]
EFFORTS: tuple[Effort, ...] = ("fast", "accurate")

Scope = Literal["collection", "document"]
Device = Literal["auto", "cpu", "cuda"]
Distance = Literal["linear", "rhetorical", "lca"]
AblationRow = Literal["baseline", "D_Lin", "D_Rh", "D_LCA"]
Linkage = Literal["average_link", "best_first"]
BridgeChoice = Literal[
    "coherence", "none", "random", "median", "bertscore", "sbert", "lda", "llm", "neighbours"
]
Reusable = Literal["detector", "scorer", "joiner", "coherence", "parser", "resolver", "model"]
Share = Annotated[float, Field(ge=0, le=1)]


def _corpus_name(*bundled: str, treebank: bool) -> AfterValidator:
    def check(name: str) -> str:
        names = [*bundled, *(n for n, corpus in CORPORA.items() if corpus.is_treebank == treebank)]
        if name not in names:
            raise ValueError(f"use one of {', '.join(names)}")
        return name

    return AfterValidator(check)


class Settings(BaseModel):
    """A key that a stored model may lack has a default, which is what that model did."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class TrainingSettings(Settings):
    epochs: PositiveInt
    batch_size: PositiveInt
    learning_rate: PositiveFloat


class NetworkSettings(TrainingSettings):
    width: Annotated[int, Field(ge=4)]
    dropout: Annotated[float, Field(ge=0, lt=1)]


class CorpusSettings(Settings):
    name: Annotated[str, _corpus_name("demo", "own", treebank=False)]
    path: Path | None

    @model_validator(mode="after")
    def _check_path(self) -> Self:
        if (self.name == "own") != (self.path is not None):
            raise ValueError("'path' names your labelled documents, and goes with 'name: own'")
        return self


class ParaphraseSettings(Settings):
    generator: str | None
    prefix: str
    copies: PositiveInt
    every: PositiveInt


class TreebankSettings(Settings):
    names: Annotated[list[Annotated[str, _corpus_name("demo", treebank=True)]], Field(min_length=1)]
    genres: list[str] | None


class EncoderSettings(Settings):
    name: str
    layers: Annotated[list[PositiveInt], Field(min_length=1)]
    passage_words: NonNegativeInt
    by_paragraph: bool = False
    backend: str = "torch"

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.layers != sorted(set(self.layers)):
            raise ValueError(f"list the layers once each from the lowest, not as {self.layers}")
        return self


StoryEvidence = Literal[
    "wording", "names", "lead", "opening", "nearest", "dated", "days_apart", "bias"
]


class SubtopicSettings(Settings):
    weights: dict[StoryEvidence, float] | None = None
    method: Literal["average_link", "kmeans", "gold"]
    distance: Share
    k: PositiveInt | None
    block_mentions: Annotated[int, Field(ge=20)]
    group_documents: Annotated[int, Field(ge=10)] = 250
    days: PositiveInt | None = None

    def protocol(self) -> str:
        if self.method == "kmeans":
            return f"predicted (K-means, K={self.k or 'the gold count'})"
        if self.method == "gold":
            return "gold"
        return "none (nearest neighbours)" if self.distance == 1 else "predicted"


class NspSettings(TrainingSettings):
    encoder: str
    trained_layers: PositiveInt
    adapter_rank: NonNegativeInt
    examples: PositiveInt


class OrderSettings(Settings):
    longest: Annotated[int, Field(ge=2)]
    within_document: PositiveInt
    cross_document: NonNegativeInt
    nli: str | None
    borrowed: NonNegativeInt = 0

    @property
    def use_nsp(self) -> bool:
        return self.cross_document > 0 and not self.nli


class CoherenceSettings(NetworkSettings):
    margin: PositiveFloat


class MatrixSettings(Settings):
    pool: PositiveInt


class BridgeSettings(Settings):
    event: Annotated[int, Field(ge=0, le=3)]
    entity: Annotated[int, Field(ge=0, le=3)]
    window: NonNegativeInt
    choice: BridgeChoice = "coherence"
    without: Literal["entity_dense", "event_dense"] | None = None
    llm: str = "google/flan-t5-base"
    shared: bool = False

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if self.choice == "median" and max(self.event, self.entity) > 2:
            raise ValueError("'median' ranks every bridge, so it takes 2 sentences at most")
        if self.choice == "neighbours" and self.without:
            raise ValueError("'neighbours' has no other sentence to take, so none can be barred")
        return self

    @property
    def use_coherence(self) -> bool:
        return self.choice in ("coherence", "median")


class ParserSettings(NetworkSettings):
    segmenter_epochs: PositiveInt
    adversarial_weight: NonNegativeFloat = 0.0


class DetectorSettings(NetworkSettings):
    taught_epochs: PositiveInt


class ScorerSettings(NetworkSettings):
    folds: Annotated[int, Field(ge=2)]
    mention_width: PositiveInt = 32
    vector_width: PositiveInt = 16


class CandidateSettings(Settings):
    filter: Literal["scorer", "lemma", "oracle"]
    floor: Share
    per_mention: PositiveInt

    def protocol(self) -> dict[str, Any]:
        candidates = "cheap scorer" if self.filter == "scorer" else "lemma heuristic"
        return {"candidates": candidates, "oracle": self.filter == "oracle"}


class ResolverSettings(NetworkSettings):
    whole_encoder: str | None
    adapter_rank: NonNegativeInt
    shared_trunk: bool
    local_features: Literal["symmetric", "paper"]
    tree: bool = True
    marked: bool = False
    int8: bool = False

    @property
    def is_whole(self) -> bool:
        return self.marked or bool(self.whole_encoder)


class StoryResolverSettings(NetworkSettings):
    budget: NonNegativeFloat
    floor: Share
    per_mention: PositiveInt
    cheap_share: Share
    from_bridged: bool
    adapter_rank: NonNegativeInt

    @property
    def candidates(self) -> CandidateSettings:
        return CandidateSettings(filter="scorer", floor=self.floor, per_mention=self.per_mention)

    def resolver(self, encoder: str, int8: bool) -> ResolverSettings:
        return ResolverSettings(
            **self.model_dump(include=set(ResolverSettings.model_fields)),
            whole_encoder=encoder,
            shared_trunk=True,
            local_features="symmetric",
            tree=False,
            marked=True,
            int8=int8,
        )


class ClusteringSettings(Settings):
    methods: Annotated[list[Linkage], Field(min_length=1)]
    resolver_weights: Annotated[list[Share], Field(min_length=1)]


class TreeSettings(Settings):
    unit: Literal["paragraph", "document"]


class RankerSettings(NetworkSettings):
    trained_layers: NonNegativeInt
    adapter_rank: NonNegativeInt
    ner: str | None
    longest_span: PositiveInt
    spans_per_word: Annotated[float, Field(gt=0, le=1)]
    antecedents: PositiveInt
    distances: list[Distance]
    upper_layers: NonNegativeInt = 0
    lower_layers: PositiveInt | None = None

    @model_validator(mode="after")
    def _check_layers(self) -> Self:
        if self.trained_layers and self.upper_layers:
            raise ValueError("set trained_layers or upper_layers, not both")
        return self

    def cached(self, encoder: EncoderSettings) -> EncoderSettings:
        """The encoder with only those of its cached layers that the ranker reads."""
        count = self.lower_layers if self.upper_layers else None
        return encoder.model_copy(update={"layers": encoder.layers[:count]})


class HeadRankerSettings(NetworkSettings):
    encoder: str
    trained_layers: PositiveInt
    adapter_rank: NonNegativeInt
    repeats: dict[str, NonNegativeFloat]
    epochs: NonNegativeInt
    taught_epochs: NonNegativeInt = 0
    masked_share: Annotated[float, Field(ge=0, le=0.5)] = 0.0
    layers: PositiveInt | None = None
    window: Annotated[int, Field(ge=32)] | None = None

    @model_validator(mode="after")
    def _check_epochs(self) -> Self:
        if not self.epochs + self.taught_epochs:
            raise ValueError("'epochs' and 'taught_epochs' cannot both be 0")
        return self


class CorpusList(Settings):
    names: Annotated[
        list[Annotated[str, _corpus_name("demo", treebank=False)]], Field(min_length=1)
    ]


class RankerCorpora(CorpusList):
    genres: list[str] | None
    labels: dict[str, list[Kind]]
    conventions: Annotated[list[str], Field(max_length=7)]


class NameTeacherSettings(Settings):
    model: str | None
    corpora: list[str]


class NameLinkerSettings(Settings):
    corpora: Annotated[list[str], Field(min_length=1)]
    namesakes: Annotated[
        dict[Literal["same", "variant", "loose"], Annotated[float, Field(gt=0, lt=1)]],
        Field(min_length=3),
    ]


class YardstickSettings(CorpusList):
    trained: bool
    only_fast: list[str]


class AblationSettings(Settings):
    seeds: NonNegativeInt
    documents: PositiveInt | None
    epochs: PositiveInt | None
    rows: Annotated[list[AblationRow], Field(min_length=1)] = list(get_args(AblationRow))

    @property
    def is_full_size(self) -> bool:
        return self.seeds > 0 and self.documents is None and self.epochs is None


class ResolveSettings(Settings):
    inputs: list[Path]
    model: Path | None
    effort: Effort
    threshold: Share | None
    text_column: str
    id_column: str | None
    encoding: str
    lang: str | None = None
    scope: Scope | None = None
    date_column: str | None = None
    read_all: bool = False


class GridSettings(Settings):
    grid: Path | None
    only: list[str] | None
    retrain: bool


class Partitions(Settings):
    cpu: str | None
    gpu: str | None

    @model_validator(mode="after")
    def _check_both(self) -> Self:
        if (self.cpu is None) != (self.gpu is None):
            raise ValueError("name both 'cpu' and 'gpu', even if they are one partition")
        return self


class HeldOut(Settings):
    """The documents that a trial is scored on."""

    corpus: CorpusSettings
    subtopics: SubtopicSettings
    seed: int  # of the subtopics
    split: Literal["dev", "test"]
    sample: int | None


class DocumentModelSettings(Settings):
    """The sections that a trained within-document model keeps."""

    language: str
    document_encoder: EncoderSettings
    document_parser: ParserSettings
    document_trees: TreeSettings
    ranker: RankerSettings


class ModelSettings(Settings):
    """The sections that a trained cross-document model keeps, because applying it needs them."""

    fast_encoder: EncoderSettings
    discourse_encoder: EncoderSettings
    subtopics: SubtopicSettings
    coherence: CoherenceSettings
    matrices: MatrixSettings
    bridges: BridgeSettings
    parser: ParserSettings
    detector: DetectorSettings
    scorer: ScorerSettings
    candidates: CandidateSettings
    resolver: ResolverSettings

    def encoders(self, effort: Effort) -> list[EncoderSettings]:
        return (
            [self.fast_encoder] if effort == "fast" else [self.fast_encoder, self.discourse_encoder]
        )

    def uses_scorer(self, effort: Effort) -> bool:
        return effort == "fast" or self.candidates.filter == "scorer"


class NewsSettings(Settings):
    """The sections that a model for news keeps."""

    fast_ranker: HeadRankerSettings
    accurate_ranker: HeadRankerSettings
    stories: SubtopicSettings
    story_resolver: StoryResolverSettings


class Config(ModelSettings, DocumentModelSettings, NewsSettings):
    preset: str
    data_dir: Path | None
    seed: NonNegativeInt
    shards: PositiveInt
    scopes: Annotated[list[Scope | Literal["news"]], Field(min_length=1)]
    reuse: list[Reusable]
    corpus: CorpusSettings
    paraphrases: ParaphraseSettings
    treebank: TreebankSettings
    nsp: NspSettings
    orders: OrderSettings
    joiner: TrainingSettings
    adapt_scorer: bool
    clustering: ClusteringSettings
    document_corpus: CorpusSettings
    document_treebank: TreebankSettings
    ablation: AblationSettings
    train_rankers: bool
    int8: list[Effort]
    int8_on_first_use: list[Effort]
    ranker_corpora: RankerCorpora
    name_teacher: NameTeacherSettings
    train_names: bool
    gazetteer: CorpusList
    name_linker: NameLinkerSettings
    story_corpora: CorpusList
    story_linker: ScorerSettings
    chain_joiner: ScorerSettings
    calibration_corpus: str | None
    yardstick: YardstickSettings
    resolve: ResolveSettings
    experiments: GridSettings
    partitions: Partitions

    @field_validator("language")
    @classmethod
    def _check_language(cls, code: str) -> str:
        """Any other spelling of these would silently get no rules at all."""
        for known, spellings in (("ru", "ru rus russian"), ("en", "en eng english")):
            if code != known and re.split("[-_]", code.lower())[0] in spellings.split():
                raise ValueError(f"write it as {known!r}")
        return code

    @property
    def uses_parser(self) -> bool:
        """A packaged one costs nothing, and lets the model serve `corefweave parse`."""
        return self.resolver.tree or "parser" in self.reuse

    def home(self, stage: str) -> Path:
        """The folder that holds the stage's own."""
        return Path("results", self.preset)

    def pretrained_models(self) -> dict[str, str]:
        """By the section that names them."""
        names = {
            "fast_encoder": self.fast_encoder.name,
            "discourse_encoder": self.discourse_encoder.name,
            "document_encoder": self.document_encoder.name,
            "name_teacher": self.name_teacher.model,
            "fast_ranker": self.fast_ranker.encoder,
            "accurate_ranker": self.accurate_ranker.encoder,
            "nsp": self.nsp.encoder if self.orders.use_nsp else None,
            "orders": self.orders.nli,
            "paraphrases": self.paraphrases.generator,
            "bridges": self.bridges.llm if self.bridges.choice == "llm" else None,
            "resolver": self.resolver.whole_encoder,
        }
        return {section: name for section, name in names.items() if name}
