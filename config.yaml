preset: demo # or ecbplus, gvc, rucoco, own…: any file in workflow/presets
data_dir: null # local copies of the corpora, in place of downloads; or set COREFWEAVE_DATA
seed: 0
shards: 1

# What you put here overrides the preset, for example `bridges: {event: 2}`; null and {} do not.
# workflow/presets/base.yaml lists and explains every key.
partitions: {}
scopes: null
reuse: null
corpus: {}
paraphrases: {}
treebank: {}
fast_encoder: {}
discourse_encoder: {}
subtopics: {}
nsp: {}
orders: {}
coherence: {}
matrices: {}
bridges: {}
parser: {}
detector: {}
joiner: {}
scorer: {}
adapt_scorer: null
candidates: {}
resolver: {}
clustering: {}
language: null
document_corpus: {}
document_treebank: {}
document_encoder: {}
document_parser: {}
document_trees: {}
ranker: {}
ablation: {}
train_rankers: null
int8: null
int8_on_first_use: null
ranker_corpora: {}
name_teacher: {}
fast_ranker: {}
accurate_ranker: {}
train_names: null
gazetteer: {}
name_linker: {}
story_corpora: {}
calibration_corpus: null
stories: {}
story_linker: {}
chain_joiner: {}
story_resolver: {}
yardstick: {}
resolve: {}
experiments: {}
