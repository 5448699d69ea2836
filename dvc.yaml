# Written by `python -m corefweave.workflow.dvc_file`, from the declarations in workflow/stages/.
# The same pipeline as the Snakefile's: both call `corefweave stage`, which returns at once when
# its folder's manifest is current. `persist` keeps DVC from deleting the folder first. A stage is
# `always_changed` where it must look at files that DVC does not watch. Its params include the
# keys that decide whether it is needed at all.
vars:
  - config.yaml:preset

stages:
  paraphrases:
    cmd: corefweave stage paraphrases
    deps:
      - src/corefweave
      - workflow/presets
    params: [config.yaml: [preset, scopes, reuse, data_dir, corpus, paraphrases, seed, orders, bridges, resolver, adapt_scorer]]
    outs: ["results/${preset}/paraphrases": {persist: true}]
    always_changed: true
  corpus:
    cmd: corefweave stage corpus
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/paraphrases
    params: [config.yaml: [preset, scopes, reuse, data_dir, corpus, paraphrases, orders, bridges, resolver, adapt_scorer]]
    outs: ["results/${preset}/corpus": {persist: true}]
    always_changed: true
  subtopics:
    cmd: corefweave stage subtopics
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
    params: [config.yaml: [preset, scopes, reuse, subtopics, seed, orders, bridges, resolver, adapt_scorer]]
    outs: ["results/${preset}/subtopics": {persist: true}]
  fast_vectors:
    cmd: corefweave stage fast_vectors
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
    params: [config.yaml: [preset, scopes, reuse, fast_encoder, shards, bridges, resolver, adapt_scorer]]
    outs: ["results/${preset}/fast_vectors": {persist: true}]
  vectors:
    cmd: corefweave stage vectors
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
    params: [config.yaml: [preset, scopes, reuse, discourse_encoder, shards, bridges, resolver, adapt_scorer]]
    outs: ["results/${preset}/vectors": {persist: true}]
  nsp:
    cmd: corefweave stage nsp
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/subtopics
    params: [config.yaml: [preset, scopes, reuse, nsp, seed, orders, bridges, resolver]]
    outs: ["results/${preset}/nsp": {persist: true}]
  orders:
    cmd: corefweave stage orders
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/subtopics
      - results/${preset}/nsp
    params: [config.yaml: [preset, scopes, reuse, orders, nsp, seed, bridges, resolver]]
    outs: ["results/${preset}/orders": {persist: true}]
  coherence:
    cmd: corefweave stage coherence
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/vectors
      - results/${preset}/orders
    params: [config.yaml: [preset, scopes, reuse, coherence, discourse_encoder, seed, bridges, resolver]]
    outs: ["results/${preset}/coherence": {persist: true}]
  detector:
    cmd: corefweave stage detector
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/fast_vectors
      - results/${preset}/vectors
    params: [config.yaml: [preset, scopes, reuse, detector, fast_encoder, discourse_encoder, seed, bridges, resolver, adapt_scorer]]
    outs: ["results/${preset}/detector": {persist: true}]
  scorer:
    cmd: corefweave stage scorer
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/subtopics
      - results/${preset}/fast_vectors
      - results/${preset}/vectors
    params: [config.yaml: [preset, scopes, reuse, scorer, fast_encoder, discourse_encoder, seed, resolver]]
    outs: ["results/${preset}/scorer": {persist: true}]
  adapted_scorer:
    cmd: corefweave stage adapted_scorer
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/subtopics
      - results/${preset}/fast_vectors
      - results/${preset}/detector
    params: [config.yaml: [preset, scopes, reuse, adapt_scorer, scorer, detector, subtopics, fast_encoder, seed]]
    outs: ["results/${preset}/adapted_scorer": {persist: true}]
  joiner:
    cmd: corefweave stage joiner
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/subtopics
      - results/${preset}/fast_vectors
    params: [config.yaml: [preset, scopes, reuse, joiner, fast_encoder, seed]]
    outs: ["results/${preset}/joiner": {persist: true}]
  candidates:
    cmd: corefweave stage candidates
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/subtopics
      - results/${preset}/scorer
    params: [config.yaml: [preset, scopes, reuse, candidates, resolver]]
    outs: ["results/${preset}/candidates": {persist: true}]
  treebank:
    cmd: corefweave stage treebank
    deps:
      - src/corefweave
      - workflow/presets
    params: [config.yaml: [preset, scopes, reuse, data_dir, treebank, resolver]]
    outs: ["results/${preset}/treebank": {persist: true}]
    always_changed: true
  treebank_vectors:
    cmd: corefweave stage treebank_vectors
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/treebank
    params: [config.yaml: [preset, scopes, reuse, discourse_encoder, shards, resolver]]
    outs: ["results/${preset}/treebank_vectors": {persist: true}]
  parser:
    cmd: corefweave stage parser
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/treebank
      - results/${preset}/treebank_vectors
    params: [config.yaml: [preset, scopes, reuse, parser, discourse_encoder, seed, resolver]]
    outs: ["results/${preset}/parser": {persist: true}]
  matrices:
    cmd: corefweave stage matrices
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/subtopics
      - results/${preset}/vectors
      - results/${preset}/coherence
    params: [config.yaml: [preset, scopes, reuse, matrices, coherence, discourse_encoder, shards, bridges, resolver]]
    outs: ["results/${preset}/matrices": {persist: true}]
  bridges:
    cmd: corefweave stage bridges
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/subtopics
      - results/${preset}/fast_vectors
      - results/${preset}/vectors
      - results/${preset}/matrices
      - results/${preset}/detector
      - results/${preset}/candidates
    params: [config.yaml: [preset, scopes, reuse, bridges, matrices, detector, fast_encoder, discourse_encoder, resolver]]
    outs: ["results/${preset}/bridges": {persist: true}]
  trees:
    cmd: corefweave stage trees
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/vectors
      - results/${preset}/bridges
      - results/${preset}/parser
    params: [config.yaml: [preset, scopes, reuse, parser, discourse_encoder, shards, resolver]]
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
    params: [config.yaml: [preset, scopes, reuse, resolver, discourse_encoder, seed]]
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
    params: [config.yaml: [preset, scopes, reuse, resolver, discourse_encoder, shards]]
    outs: ["results/${preset}/pair_scores": {persist: true}]
  model:
    cmd: corefweave stage model
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/subtopics
      - results/${preset}/fast_vectors
      - results/${preset}/coherence
      - results/${preset}/detector
      - results/${preset}/scorer
      - results/${preset}/adapted_scorer
      - results/${preset}/joiner
      - results/${preset}/candidates
      - results/${preset}/parser
      - results/${preset}/resolver
      - results/${preset}/pair_scores
    params: [config.yaml: [preset, scopes, reuse, clustering, fast_encoder, discourse_encoder, subtopics, coherence, matrices, bridges, parser, detector, scorer, adapt_scorer, candidates, resolver]]
    outs: ["results/${preset}/model": {persist: true}]
  evaluation:
    cmd: corefweave stage evaluation
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/corpus
      - results/${preset}/subtopics
      - results/${preset}/model
    params: [config.yaml: [preset, scopes, reuse, corpus, subtopics, candidates]]
    outs: ["results/${preset}/evaluation": {persist: true}]
  document_corpus:
    cmd: corefweave stage document_corpus
    deps:
      - src/corefweave
      - workflow/presets
    params: [config.yaml: [preset, scopes, reuse, data_dir, document_corpus, ablation]]
    outs: ["results/${preset}/document_corpus": {persist: true}]
    always_changed: true
  document_vectors:
    cmd: corefweave stage document_vectors
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/document_corpus
    params: [config.yaml: [preset, scopes, reuse, document_encoder, language, shards, ablation]]
    outs: ["results/${preset}/document_vectors": {persist: true}]
  document_treebank:
    cmd: corefweave stage document_treebank
    deps:
      - src/corefweave
      - workflow/presets
    params: [config.yaml: [preset, scopes, reuse, data_dir, document_treebank, language, ablation]]
    outs: ["results/${preset}/document_treebank": {persist: true}]
    always_changed: true
  document_treebank_vectors:
    cmd: corefweave stage document_treebank_vectors
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/document_treebank
    params: [config.yaml: [preset, scopes, reuse, document_encoder, language, shards, ablation]]
    outs: ["results/${preset}/document_treebank_vectors": {persist: true}]
  document_parser:
    cmd: corefweave stage document_parser
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/document_treebank
      - results/${preset}/document_treebank_vectors
    params: [config.yaml: [preset, scopes, reuse, document_parser, document_encoder, language, seed, ablation]]
    outs: ["results/${preset}/document_parser": {persist: true}]
  document_trees:
    cmd: corefweave stage document_trees
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/document_corpus
      - results/${preset}/document_vectors
      - results/${preset}/document_parser
    params: [config.yaml: [preset, scopes, reuse, document_trees, document_parser, document_encoder, language, shards, ablation]]
    outs: ["results/${preset}/document_trees": {persist: true}]
  document_model:
    cmd: corefweave stage document_model
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/document_corpus
      - results/${preset}/document_vectors
      - results/${preset}/document_parser
      - results/${preset}/document_trees
    params: [config.yaml: [preset, scopes, reuse, ranker, document_corpus, document_trees, document_parser, document_encoder, language, seed, stories, ablation]]
    outs: ["results/${preset}/document_model": {persist: true}]
  document_ablation:
    cmd: corefweave stage document_ablation
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/document_corpus
      - results/${preset}/document_vectors
      - results/${preset}/document_trees
      - results/${preset}/document_model
    params: [config.yaml: [preset, scopes, reuse, ablation, ranker, document_encoder, language]]
    outs: ["results/${preset}/document_ablation": {persist: true}]
  document_evaluation:
    cmd: corefweave stage document_evaluation
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/document_corpus
      - results/${preset}/document_model
    params: [config.yaml: [preset, scopes, reuse, document_corpus]]
    outs: ["results/${preset}/document_evaluation": {persist: true}]
  story_corpus:
    cmd: corefweave stage story_corpus
    deps:
      - src/corefweave
      - workflow/presets
    params: [config.yaml: [preset, scopes, reuse, data_dir, story_corpora, stories, story_resolver, yardstick]]
    outs: ["results/${preset}/story_corpus": {persist: true}]
    always_changed: true
  ranker_corpus:
    cmd: corefweave stage ranker_corpus
    deps:
      - src/corefweave
      - workflow/presets
    params: [config.yaml: [preset, scopes, reuse, data_dir, ranker_corpora, fast_ranker, train_rankers, train_names, story_resolver, yardstick]]
    outs: ["results/${preset}/ranker_corpus": {persist: true}]
    always_changed: true
  named_corpus:
    cmd: corefweave stage named_corpus
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/ranker_corpus
    params: [config.yaml: [preset, scopes, reuse, name_teacher, fast_ranker, train_rankers, train_names, story_resolver, yardstick]]
    outs: ["results/${preset}/named_corpus": {persist: true}]
  accurate_ranker:
    cmd: corefweave stage accurate_ranker
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/named_corpus
    params: [config.yaml: [preset, scopes, reuse, accurate_ranker, ranker_corpora, seed, fast_ranker, train_rankers, train_names, story_resolver, yardstick]]
    outs: ["results/${preset}/accurate_ranker": {persist: true}]
  verdicts:
    cmd: corefweave stage verdicts
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/named_corpus
      - results/${preset}/accurate_ranker
    params: [config.yaml: [preset, scopes, reuse, accurate_ranker, int8, int8_on_first_use, shards, fast_ranker, train_rankers, train_names, story_resolver, yardstick]]
    outs: ["results/${preset}/verdicts": {persist: true}]
  fast_ranker:
    cmd: corefweave stage fast_ranker
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/named_corpus
      - results/${preset}/accurate_ranker
      - results/${preset}/verdicts
    params: [config.yaml: [preset, scopes, reuse, fast_ranker, accurate_ranker, ranker_corpora, seed, train_rankers, train_names, story_resolver, yardstick]]
    outs: ["results/${preset}/fast_ranker": {persist: true}]
  gazetteer:
    cmd: corefweave stage gazetteer
    deps:
      - src/corefweave
      - workflow/presets
    params: [config.yaml: [preset, scopes, reuse, data_dir, gazetteer, train_names, story_resolver, yardstick]]
    outs: ["results/${preset}/gazetteer": {persist: true}]
    always_changed: true
  name_linker:
    cmd: corefweave stage name_linker
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/ranker_corpus
      - results/${preset}/gazetteer
      - results/${preset}/fast_ranker
    params: [config.yaml: [preset, scopes, reuse, name_linker, stories, fast_ranker, train_rankers, int8, int8_on_first_use, seed, train_names, story_resolver, yardstick]]
    outs: ["results/${preset}/name_linker": {persist: true}]
  fast_linker:
    cmd: corefweave stage fast_linker
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/story_corpus
      - results/${preset}/fast_ranker
      - results/${preset}/name_linker
    params: [config.yaml: [preset, scopes, reuse, story_linker, stories, fast_ranker, train_rankers, train_names, int8, int8_on_first_use, seed, yardstick]]
    outs: ["results/${preset}/fast_linker": {persist: true}]
  accurate_linker:
    cmd: corefweave stage accurate_linker
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/story_corpus
      - results/${preset}/accurate_ranker
      - results/${preset}/name_linker
    params: [config.yaml: [preset, scopes, reuse, story_linker, stories, accurate_ranker, train_rankers, train_names, int8, int8_on_first_use, seed, story_resolver, yardstick]]
    outs: ["results/${preset}/accurate_linker": {persist: true}]
  fast_joiner:
    cmd: corefweave stage fast_joiner
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/story_corpus
      - results/${preset}/fast_ranker
      - results/${preset}/name_linker
      - results/${preset}/fast_linker
    params: [config.yaml: [preset, scopes, reuse, chain_joiner, stories, fast_ranker, train_rankers, train_names, int8, int8_on_first_use, seed, yardstick]]
    outs: ["results/${preset}/fast_joiner": {persist: true}]
  accurate_joiner:
    cmd: corefweave stage accurate_joiner
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/story_corpus
      - results/${preset}/accurate_ranker
      - results/${preset}/name_linker
      - results/${preset}/accurate_linker
    params: [config.yaml: [preset, scopes, reuse, chain_joiner, stories, accurate_ranker, train_rankers, train_names, int8, int8_on_first_use, seed, yardstick]]
    outs: ["results/${preset}/accurate_joiner": {persist: true}]
  story_resolver:
    cmd: corefweave stage story_resolver
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/story_corpus
      - results/${preset}/accurate_ranker
      - results/${preset}/name_linker
      - results/${preset}/accurate_linker
    params: [config.yaml: [preset, scopes, reuse, story_resolver, stories, accurate_ranker, train_rankers, train_names, int8, int8_on_first_use, seed, yardstick]]
    outs: ["results/${preset}/story_resolver": {persist: true}]
  int8_export:
    cmd: corefweave stage int8_export
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/story_corpus
      - results/${preset}/fast_ranker
      - results/${preset}/accurate_ranker
    params: [config.yaml: [preset, scopes, reuse, int8, fast_ranker, accurate_ranker, train_rankers, yardstick]]
    outs: ["results/${preset}/int8_export": {persist: true}]
  news_model:
    cmd: corefweave stage news_model
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/story_corpus
      - results/${preset}/fast_ranker
      - results/${preset}/accurate_ranker
      - results/${preset}/name_linker
      - results/${preset}/fast_linker
      - results/${preset}/accurate_linker
      - results/${preset}/fast_joiner
      - results/${preset}/accurate_joiner
      - results/${preset}/story_resolver
      - results/${preset}/int8_export
    params: [config.yaml: [preset, scopes, reuse, fast_ranker, accurate_ranker, stories, story_resolver, train_rankers, train_names, int8, int8_on_first_use, calibration_corpus, yardstick]]
    outs: ["results/${preset}/news_model": {persist: true}]
  yardstick:
    cmd: corefweave stage yardstick
    deps:
      - src/corefweave
      - workflow/presets
      - results/${preset}/news_model
    params: [config.yaml: [preset, scopes, reuse, data_dir, yardstick]]
    outs: ["results/${preset}/yardstick": {persist: true}]
    always_changed: true
  metrics:
    cmd: corefweave stage metrics
    deps:
      - results/${preset}/paraphrases
      - results/${preset}/corpus
      - results/${preset}/subtopics
      - results/${preset}/fast_vectors
      - results/${preset}/vectors
      - results/${preset}/nsp
      - results/${preset}/orders
      - results/${preset}/coherence
      - results/${preset}/detector
      - results/${preset}/scorer
      - results/${preset}/adapted_scorer
      - results/${preset}/joiner
      - results/${preset}/candidates
      - results/${preset}/treebank
      - results/${preset}/treebank_vectors
      - results/${preset}/parser
      - results/${preset}/matrices
      - results/${preset}/bridges
      - results/${preset}/trees
      - results/${preset}/resolver
      - results/${preset}/pair_scores
      - results/${preset}/model
      - results/${preset}/evaluation
      - results/${preset}/document_corpus
      - results/${preset}/document_vectors
      - results/${preset}/document_treebank
      - results/${preset}/document_treebank_vectors
      - results/${preset}/document_parser
      - results/${preset}/document_trees
      - results/${preset}/document_model
      - results/${preset}/document_ablation
      - results/${preset}/document_evaluation
      - results/${preset}/story_corpus
      - results/${preset}/ranker_corpus
      - results/${preset}/named_corpus
      - results/${preset}/accurate_ranker
      - results/${preset}/verdicts
      - results/${preset}/fast_ranker
      - results/${preset}/gazetteer
      - results/${preset}/name_linker
      - results/${preset}/fast_linker
      - results/${preset}/accurate_linker
      - results/${preset}/fast_joiner
      - results/${preset}/accurate_joiner
      - results/${preset}/story_resolver
      - results/${preset}/int8_export
      - results/${preset}/news_model
      - results/${preset}/yardstick
    outs: ["results/${preset}/report"]
    metrics: ["results/${preset}/metrics.json": {cache: false}]
    plots: ["results/${preset}/plots": {x: step, y: loss}]
    always_changed: true
