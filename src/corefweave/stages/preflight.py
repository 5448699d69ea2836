"""Failing at the start, not an hour in, when a corpus or a pretrained model will not do."""

from corefweave.config import Config
from corefweave.errors import CorefweaveError
from corefweave.formats.corpora import check_present, local_files
from corefweave.text.hub import SPLITTABLE, architecture


def check_ready(config: Config) -> None:
    for role, source in (("corpus", config.corpus), ("treebank", config.treebank)):
        check_present(source.name, local_files(source.name, role, config.data_dir) or [])
    models = {section: architecture(name) for section, name in config.pretrained_models().items()}
    if models["nsp"]["model_type"] != "bert":
        raise CorefweaveError(f"nsp.encoder must be a BERT model, and {config.nsp.encoder} is not.")
    for section in ("fast_encoder", "discourse_encoder"):
        encoder, model = getattr(config, section), models[section]
        highest = model.get("num_hidden_layers", encoder.layers[-1])
        if section == "discourse_encoder" and "resolver" not in models:
            highest -= model["model_type"] in SPLITTABLE  # the resolver needs a layer to train
        if encoder.layers[-1] > highest:
            raise CorefweaveError(
                f"{section}.layers can go up to {highest} for {encoder.name}, "
                f"not to {encoder.layers[-1]}."
            )
