# RuCoCo on a CPU, and the recipe of the Russian model in the package. The ranker trains layers 5 to 8
# over the cached layer 4, and the parser reads layer 8 as it was. Passages run across paragraphs,
# as a pronoun's antecedent may. With an encoder or layers of your own, set upper_layers too.
scopes: [document]
document_encoder: {backend: auto, layers: [4, 8], by_paragraph: false}
ranker: {lower_layers: 1, upper_layers: 4, adapter_rank: 16, distances: [], epochs: 3, learning_rate: 8.0e-4}
ablation: {seeds: 1, rows: [baseline, D_Rh], documents: null, epochs: null}
