# Chistova and Smirnov 2023, for a GPU: mLUKE-large with its last 8 layers trained, and spaCy's
# entity tags. It needs `python -m spacy download ru_core_news_lg`.
scopes: [document]
# If the hub has only pickled weights for it, the run stops at once: see docs/workflow.md.
document_encoder: {name: studio-ousia/mluke-large-lite, layers: [24]}
document_parser: {width: 256, epochs: 20}
ranker: {trained_layers: 8, ner: ru_core_news_lg, width: 100, antecedents: 50, epochs: 10, learning_rate: 5.0e-4}
ablation: {seeds: 4, documents: 3000, epochs: 10}
