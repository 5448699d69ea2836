# RuCoCo on a CPU, and the recipe of the Russian model in the package.
scopes: [document]
document_encoder: {backend: auto}
