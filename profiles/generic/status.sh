#!/usr/bin/env bash
# Given what the submit command printed, say whether the job is running, a success or has failed.
job=${1%%;*}
queue=$(squeue --noheader --states=all --format=%T --jobs="$job" 2>&1) && state=$queue
if [ -z "${state:-}" ]; then
  # The queue forgets a finished job after a few minutes. Any other error of its says nothing.
  case $queue in "" | *"Invalid job id"*) ;; *) echo running; exit ;; esac
  state=$(sacct --noheader --allocations --parsable2 --format=State --jobs="$job" 2>&1)
fi
case $state in
  COMPLETED) echo success ;;
  FAILED | CANCELLED* | TIMEOUT | OUT_OF_MEMORY | NODE_FAIL | BOOT_FAIL | DEADLINE) echo failed ;;
  # Forgotten by both, or by the queue of a cluster without accounting.
  PREEMPTED | REVOKED | SPECIAL_EXIT | "" | *"storage is disabled"*) echo failed ;;
  *) echo running ;;
esac
