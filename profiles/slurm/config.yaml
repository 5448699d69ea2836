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
  - candidates=choose
  - bridges=choose
group-components: [prepare=4]
# For your cluster:
# default-resources: {slurm_account: my-account, slurm_partition: cpu}
# set-resources: {resolver: {slurm_partition: gpu, runtime: 600}}
