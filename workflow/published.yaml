# The figures of Chen, Li and Zhu 2025, by "train test variant". Theirs on ECB+ and ECB+META use the
# oracle filter, Longformer and a GPU.

conll: # events, then entities; Tables 1 to 5 and 10
  ecbplus ecbplus coherence: [88.5, 84.1]
  ecbplus ecbplus none: [86.9, 83.1]
  ecbplus ecbplus random: [86.2, 81.9]
  ecbplus ecbplus median: [86.8, 83.0]
  ecbplus ecbplus bertscore: [83.5, 82.3]
  ecbplus ecbplus sbert: [83.7, 82.7]
  ecbplus ecbplus lda: [82.9, 81.5]
  ecbplus ecbplus nli: [86.6, 81.3]
  ecbplus ecbplus enden: [87.3, null]
  ecbplus ecbplus evden: [null, 83.2]
  ecbplus ecbplus llm: [84.6, 80.2] # ChatGPT-3.5
  ecbplus ecbplus lemma-filter: [87.4, null] # their one figure without the oracle
  ecbplus ecbplus oracle: [88.5, 84.1]
  ecbplus gvc coherence: [65.9]
  ecbplus gvc none: [60.3]
  ecbplus wec coherence: [55.6]
  ecbplus wec none: [50.7]
  ecbplus meta1 coherence: [72.0]
  ecbplus meta1 none: [68.4]
  ecbplus metam coherence: [56.2]
  ecbplus metam none: [50.5]
  gvc gvc coherence: [87.3]
  gvc gvc none: [85.3]
  gvc ecbplus coherence: [67.6]
  gvc ecbplus none: [55.8]
  gvc wec coherence: [45.3]
  gvc wec none: [40.9]
  wec wec coherence: [65.9]
  wec wec none: [60.2]
  wec ecbplus coherence: [63.6]
  wec ecbplus none: [58.4]
  wec gvc coherence: [72.4]
  wec gvc none: [68.1]

smoothness: # by "test kind": ROUGE-L before and after, then BERTScore; Table 12
  ecbplus event: [57, 71, 52, 65]
  ecbplus entity: [51, 66, 50, 61]
  wec event: [45, 56, 40, 52]
  meta1 event: [55, 70, 49, 63]
  metam event: [56, 68, 49, 61]
