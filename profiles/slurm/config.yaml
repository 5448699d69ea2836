# Each stage declares its GPUs, memory and run time; a retry doubles the last two.
executor: slurm
jobs: 50
retries: 2
latency-wait: 60
# Jobs of a few seconds share one submission.
groups:
  - corpus=prepare
  - subtopics=prepare
  - treebank=prepare
  - document_corpus=prepare
  - document_treebank=prepare
  - ranker_corpus=prepare
  - story_corpus=prepare
  - candidates=choose
  - bridges=choose
group-components: [prepare=6]
# For your cluster:
# default-resources: {slurm_account: my-account}
# set-resources: {resolver: {runtime: 600}}
# Name the partitions in the project's config.yaml: `partitions: {cpu: short, gpu: volta}`.
