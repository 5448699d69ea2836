# For any scheduler: change these three commands. As they stand, they are SLURM's.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  mkdir -p logs/cluster &&
  sbatch --parsable --job-name={name} --output=logs/cluster/%j.log --cpus-per-task={threads}
  --mem={resources.mem_mb} --time={resources.runtime} --gpus={resources.gpu}
cluster-generic-status-cmd: status.sh
cluster-generic-cancel-cmd: scancel
default-resources: [gpu=0]
jobs: 50
retries: 2 # each doubles the rule's memory and run time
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
