# Chen, Li and Zhu 2025, for a GPU: their encoders and hyper-parameters, every layer trained and
# joint from the first. Sample sizes, which the paper does not give, are ours.
treebank: {genres: null}
discourse_encoder: {name: FacebookAI/roberta-base, layers: [12], passage_words: 0}
subtopics: {method: kmeans}
nsp:
  encoder: google-bert/bert-base-uncased
  trained_layers: 12
  adapter_rank: 0
  examples: 10000
  epochs: 3
  batch_size: 8
  learning_rate: 1.0e-5
orders: {within_document: 20000, cross_document: 20000, borrowed: 0}
coherence: {epochs: 10, batch_size: 8, learning_rate: 1.0e-5, dropout: 0.2}
matrices: {pool: 600}
bridges: {shared: false, window: 20}
candidates: {filter: lemma}
resolver:
  # If the hub has only pickled weights for it, the run stops at once: see docs/workflow.md.
  whole_encoder: allenai/longformer-base-4096
  marked: false
  int8: false
  adapter_rank: 0
  shared_trunk: false
  local_features: paper
  epochs: 10
  batch_size: 8
  learning_rate: 1.0e-5
  dropout: 0.1
clustering: {methods: [best_first], resolver_weights: [1.0]}
