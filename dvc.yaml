# The same pipeline as the Snakefile's: both call `corefweave stage`, which returns at once when
# its folder's manifest is current. `persist` keeps DVC from deleting the folder first.
vars:
  - config.yaml:preset

stages:
  corpus:
    cmd: corefweave stage corpus
    deps:
      - src/corefweave
      - workflow/presets
    params: [config.yaml: [preset, data_dir, corpus]]
    outs: ["results/${preset}/corpus": {persist: true}]
  treebank:
    cmd: corefweave stage treebank
    deps:
      - src/corefweave
      - workflow/presets
    params: [config.yaml: [preset, data_dir, treebank]]
    outs: ["results/${preset}/treebank": {persist: true}]
  subtopics:
    cmd: corefweave stage subtopics
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
    params: [config.yaml: [preset, subtopics, seed]]
    outs: ["results/${preset}/subtopics": {persist: true}]
  fast_vectors:
    cmd: corefweave stage fast_vectors
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
    params: [config.yaml: [preset, fast_encoder]]
    outs: ["results/${preset}/fast_vectors": {persist: true}]
  vectors:
    cmd: corefweave stage vectors
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
    params: [config.yaml: [preset, discourse_encoder]]
    outs: ["results/${preset}/vectors": {persist: true}]
  treebank_vectors:
    cmd: corefweave stage treebank_vectors
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/treebank
    params: [config.yaml: [preset, discourse_encoder]]
    outs: ["results/${preset}/treebank_vectors": {persist: true}]
  nsp:
    cmd: corefweave stage nsp
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/subtopics
    params: [config.yaml: [preset, nsp, seed]]
    outs: ["results/${preset}/nsp": {persist: true}]
  orders:
    cmd: corefweave stage orders
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/subtopics
      - results/${preset}/nsp
    params: [config.yaml: [preset, orders, nsp, seed]]
    outs: ["results/${preset}/orders": {persist: true}]
  coherence:
    cmd: corefweave stage coherence
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/vectors
      - results/${preset}/orders
    params: [config.yaml: [preset, coherence, discourse_encoder, seed]]
    outs: ["results/${preset}/coherence": {persist: true}]
  matrices:
    cmd: corefweave stage matrices
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/subtopics
      - results/${preset}/vectors
      - results/${preset}/coherence
    params: [config.yaml: [preset, matrices, coherence, discourse_encoder]]
    outs: ["results/${preset}/matrices": {persist: true}]
  scorer:
    cmd: corefweave stage scorer
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/subtopics
      - results/${preset}/fast_vectors
      - results/${preset}/vectors
    params: [config.yaml: [preset, scorer, fast_encoder, discourse_encoder, seed]]
    outs: ["results/${preset}/scorer": {persist: true}]
  candidates:
    cmd: corefweave stage candidates
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/subtopics
      - results/${preset}/scorer
    params: [config.yaml: [preset, candidates]]
    outs: ["results/${preset}/candidates": {persist: true}]
  bridges:
    cmd: corefweave stage bridges
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/subtopics
      - results/${preset}/vectors
      - results/${preset}/matrices
      - results/${preset}/candidates
    params: [config.yaml: [preset, bridges, discourse_encoder]]
    outs: ["results/${preset}/bridges": {persist: true}]
  parser:
    cmd: corefweave stage parser
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/treebank
      - results/${preset}/treebank_vectors
    params: [config.yaml: [preset, parser, discourse_encoder, seed]]
    outs: ["results/${preset}/parser": {persist: true}]
  trees:
    cmd: corefweave stage trees
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/vectors
      - results/${preset}/bridges
      - results/${preset}/parser
    params: [config.yaml: [preset, parser, discourse_encoder]]
    outs: ["results/${preset}/trees": {persist: true}]
  resolver:
    cmd: corefweave stage resolver
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/vectors
      - results/${preset}/bridges
      - results/${preset}/trees
    params: [config.yaml: [preset, resolver, discourse_encoder, seed]]
    outs: ["results/${preset}/resolver": {persist: true}]
  pair_scores:
    cmd: corefweave stage pair_scores
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/vectors
      - results/${preset}/bridges
      - results/${preset}/trees
      - results/${preset}/resolver
    params: [config.yaml: [preset, resolver, discourse_encoder]]
    outs: ["results/${preset}/pair_scores": {persist: true}]
  model:
    cmd: corefweave stage model
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/subtopics
      - results/${preset}/coherence
      - results/${preset}/scorer
      - results/${preset}/candidates
      - results/${preset}/parser
      - results/${preset}/resolver
      - results/${preset}/pair_scores
    params: [config.yaml: [preset, clustering, fast_encoder, discourse_encoder, subtopics, coherence, matrices, bridges, parser, scorer, candidates, resolver]]
    outs: ["results/${preset}/model": {persist: true}]
  evaluation:
    cmd: corefweave stage evaluation
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/subtopics
      - results/${preset}/model
    params: [config.yaml: [preset, corpus]]
    outs: ["results/${preset}/evaluation": {persist: true}]
  metrics:
    cmd: corefweave stage metrics
    deps:
      - src/corefweave
      - results/${preset}/corpus
      - results/${preset}/treebank
      - results/${preset}/subtopics
      - results/${preset}/fast_vectors
      - results/${preset}/vectors
      - results/${preset}/treebank_vectors
      - results/${preset}/nsp
      - results/${preset}/orders
      - results/${preset}/coherence
      - results/${preset}/matrices
      - results/${preset}/scorer
      - results/${preset}/candidates
      - results/${preset}/bridges
      - results/${preset}/parser
      - results/${preset}/trees
      - results/${preset}/resolver
      - results/${preset}/pair_scores
      - results/${preset}/model
      - results/${preset}/evaluation
    metrics: ["results/${preset}/metrics.json": {cache: false}]
