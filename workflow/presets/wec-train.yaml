corpus: {name: wec-train}
