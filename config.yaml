preset: demo # demo, ecbplus or paper
data_dir: null # local copies of the corpora, in place of downloads; or set COREFWEAVE_DATA
seed: 0

# What you put here overrides the preset, for example `bridges: {event: 2}`.
# workflow/presets/base.yaml lists and explains every key.
corpus: {}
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
scorer: {}
candidates: {}
resolver: {}
clustering: {}
