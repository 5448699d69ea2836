# Every stage on a bundled sample, with one small encoder. It shows only that the pipeline works.
corpus: {name: demo}
treebank: {names: [demo], genres: null}
discourse_encoder: {name: sentence-transformers/all-MiniLM-L6-v2, layers: [4]}
nsp: {encoder: sentence-transformers/all-MiniLM-L6-v2, examples: 60}
orders: {within_document: 300, cross_document: 60, borrowed: 60}
coherence: {width: 32, batch_size: 16}
parser: {width: 48, segmenter_epochs: 30, epochs: 10}
scorer: {width: 32, folds: 2, epochs: 10, batch_size: 128}
adapt_scorer: true
resolver: {adapter_rank: 4, width: 32, epochs: 1}
clustering: {resolver_weights: [0.25, 0.5]}
detector: {width: 32, epochs: 10}

scopes: [collection, document, news]
document_corpus: {name: demo}
document_treebank: {names: [demo]}
document_encoder: {name: sentence-transformers/all-MiniLM-L6-v2, layers: [1]}
document_parser: {width: 16, segmenter_epochs: 20, epochs: 5}
ranker: {width: 32, epochs: 15, learning_rate: 5.0e-3}
ablation: {seeds: 1, epochs: 1}

ranker_corpora: {names: [demo]}
name_teacher: {model: null}
fast_ranker: {encoder: sentence-transformers/all-MiniLM-L6-v2, masked_share: 0, trained_layers: 1, adapter_rank: 4, width: 32, epochs: 4, taught_epochs: 1, batch_size: 200, learning_rate: 5.0e-3}
accurate_ranker: {encoder: sentence-transformers/all-MiniLM-L6-v2, trained_layers: 2, adapter_rank: 4, width: 32, epochs: 4, batch_size: 200, learning_rate: 5.0e-3}
train_names: false
story_corpora: {names: [demo]}
calibration_corpus: demo
story_linker: {width: 16, folds: 2, epochs: 10, batch_size: 128}
chain_joiner: {width: 16, folds: 2}
story_resolver: {from_bridged: false, adapter_rank: 4, width: 32}
yardstick: {names: [demo]}
