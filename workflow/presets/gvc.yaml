# The Gun Violence Corpus, in domain. It has events only, and its incidents read alike.
corpus: {name: gvc}
reuse: [coherence, parser]
subtopics: {distance: 0.88, days: 30}
# Every split is about shootings, so here it pays to learn what each word stands for.
scorer: {mention_width: 128, vector_width: 128, epochs: 12}
detector: {epochs: 3}
candidates: {per_mention: 3}
bridges: {event: 1}
resolver: {marked: false}
