# The grid that the `experiments` target runs. docs/experiments.md explains it.

# The paper's method, whatever the presets say, and what each variant changes in it.
common: {bridges: {choice: coherence}, resolver: {tree: true}}
variants:
  coherence: {}
  none: {bridges: {choice: none}}
  random: {bridges: {choice: random}}
  median: {bridges: {choice: median}}
  bertscore: {bridges: {choice: bertscore}}
  sbert: {bridges: {choice: sbert}}
  lda: {bridges: {choice: lda}}
  neighbours: {bridges: {choice: neighbours}}
  llm: {bridges: {choice: llm}}
  n0: {bridges: {event: 0, entity: 0}}
  n1: {bridges: {event: 1, entity: 1}}
  n2: {bridges: {event: 2, entity: 2}}
  n3: {bridges: {event: 3, entity: 3}}
  nli: {orders: {nli: cross-encoder/nli-MiniLM2-L6-H768}}
  enden: {bridges: {without: entity_dense}}
  evden: {bridges: {without: event_dense}}
  no-tree: {resolver: {tree: false}}
  top-layers: {resolver: {marked: false}}
  plain: {bridges: {choice: none}, resolver: {tree: false}}
  long: {resolver: {epochs: 3}}
  adversarial: {parser: {adversarial_weight: 0.1}}
  paraphrased: # the pair scorers and the resolver train on the copies
    paraphrases: {generator: google/flan-t5-base, copies: 1}
    reuse: [detector, joiner, coherence]
  lemma-filter: {candidates: {filter: lemma}}
  oracle: {candidates: {filter: oracle}}

# The variant that the others are compared with, and whose resolver a swapped one keeps.
reference: coherence

# `train` and `tests` are presets. A `trained` variant gets its own resolver and thresholds for each
# seed; a `swapped` one changes only what happens at inference. `sample` keeps that many documents
# of each gold subtopic.
groups:
  - {train: ecbplus, trained: [coherence, none, random], tests: [ecbplus, wec, metam]}
  - {train: ecbplus, trained: [no-tree, plain, neighbours, top-layers, long], tests: [ecbplus]}
  - {train: ecbplus, trained: [paraphrased], tests: [ecbplus, gvc, wec]}
  - train: ecbplus
    swapped: [median, bertscore, sbert, lda, nli, enden, evden, adversarial, lemma-filter, oracle]
    tests: [ecbplus]
  - {train: ecbplus, swapped: [n0, n1, n2, n3], tests: [ecbplus], split: dev}
  - {train: ecbplus, trained: [coherence], swapped: [llm], tests: [ecbplus], sample: 3}
  - {train: ecbplus, trained: [coherence, none], tests: [gvc, meta1]}
  - {train: gvc, trained: [coherence], swapped: [none], tests: [gvc, ecbplus, wec]}
  - {train: wec-train, trained: [coherence], swapped: [none], tests: [wec, ecbplus, gvc]}
