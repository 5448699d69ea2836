#!/usr/bin/env bash
# Given what the submit command printed, say whether the job is running, a success or has failed.
job=${1%%;*}
state=$(squeue --noheader --states=all --format=%T --jobs="$job" 2>/dev/null)
# The queue forgets a finished job after a few minutes.
[ -n "$state" ] || state=$(sacct --noheader --allocations --parsable2 --format=State --jobs="$job")
case $state in
  COMPLETED) echo success ;;
  PENDING | CONFIGURING | RUNNING | COMPLETING | SUSPENDED | REQUEUED) echo running ;;
  *) echo failed ;;
esac
