# Every stage on a bundled sample, with one small encoder. It shows only that the pipeline works.
corpus: {name: demo}
treebank: {name: demo, genres: null}
discourse_encoder: {name: sentence-transformers/all-MiniLM-L6-v2, layers: [4]}
nsp: {encoder: sentence-transformers/all-MiniLM-L6-v2, examples: 60}
orders: {within_document: 300, cross_document: 60}
coherence: {width: 32, batch_size: 16}
parser: {width: 48, segmenter_epochs: 30, epochs: 10}
scorer: {width: 32, folds: 2, epochs: 10, batch_size: 128}
resolver: {adapter_rank: 4, width: 32, epochs: 1}
clustering: {resolver_weights: [0.25, 0.5]}
