# Your own labelled documents, with the recipe for ECB+. docs/own-data.md walks through it.
corpus: {name: own, path: labelled.jsonl}
