# A rule for each stage, under the stage's name. It runs `corefweave stage <rule>`, which fills
# results/<preset>/<rule>/; one that fans out has a job, and a folder in there, for each shard. Its
# inputs, settings and resources are declared on its function, in src/corefweave/workflow/stages/.


def stage_rule(stage):
    part = pipeline.pattern(stage)

    rule:
        name:
            stage
        input:
            lambda wildcards: pipeline.inputs(part.format(**wildcards), pipeline.config),
        output:
            # update() keeps the folder in place, so that a stage can find that it is current.
            update(directory(f"{pipeline.results}/{part}")),
        log:
            f"{pipeline.logs}/{part}.log",
        conda:
            ENVIRONMENT
        threads: pipeline.resource("threads")
        resources:
            **pipeline.partition(),
            mem_mb=pipeline.resource("mem_mb"),
            runtime=pipeline.resource("minutes"),
            gpu=pipeline.resource("gpu"),
        params:
            command=command(part),
        shell:
            RUN_JOB

    workflow.get_rule(stage).docstring = STAGES[stage].summary


# Data
stage_rule("paraphrases")
stage_rule("corpus")
stage_rule("treebank")
stage_rule("subtopics")
stage_rule("fast_vectors")
stage_rule("vectors")
stage_rule("treebank_vectors")

# Coherence and bridges
stage_rule("nsp")
stage_rule("orders")
stage_rule("coherence")
stage_rule("matrices")
stage_rule("bridges")

# Discourse trees
stage_rule("parser")
stage_rule("trees")

# Mentions, pairs and chains
stage_rule("detector")
stage_rule("scorer")
stage_rule("adapted_scorer")
stage_rule("joiner")
stage_rule("candidates")
stage_rule("resolver")
stage_rule("pair_scores")

# The exported model
stage_rule("model")
stage_rule("evaluation")

# Within documents
stage_rule("document_corpus")
stage_rule("document_treebank")
stage_rule("document_vectors")
stage_rule("document_treebank_vectors")
stage_rule("document_parser")
stage_rule("document_trees")
stage_rule("document_model")
stage_rule("document_ablation")
stage_rule("document_evaluation")

# The model for news
stage_rule("ranker_corpus")
stage_rule("named_corpus")
stage_rule("accurate_ranker")
stage_rule("verdicts")
stage_rule("fast_ranker")
stage_rule("gazetteer")
stage_rule("name_linker")
stage_rule("story_corpus")
stage_rule("fast_linker")
stage_rule("accurate_linker")
stage_rule("fast_joiner")
stage_rule("accurate_joiner")
stage_rule("story_resolver")
stage_rule("int8_export")
stage_rule("news_model")
stage_rule("yardstick")

# The `resolve` target
stage_rule("input_documents")
stage_rule("input_vectors")
stage_rule("input_collection")
stage_rule("input_links")
stage_rule("resolve")
