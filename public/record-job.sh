#!/bin/sh
# Records a Slurm job for Jobscope: sh record-job.sh JOBID [SECONDS]
# Polls every 30 s until the job has left the queue, then adds its accounting rows. Appends to job-JOBID.txt.
# To keep it going after you log out: nohup sh record-job.sh JOBID &
set -u

case ${1:-} in
  '' | *[!0-9_+]*)
    echo "usage: $0 JOBID [SECONDS]" >&2
    exit 2
    ;;
esac
job=$1
interval=${2:-30}
file=job-$job.txt
export LC_ALL=C SLURM_TIME_FORMAT=standard
# These would change what the commands list.
unset SQUEUE_STATES SQUEUE_USERS SQUEUE_PARTITION SQUEUE_ACCOUNT SQUEUE_NAMES SQUEUE_QOS

echo "Recording job $job in $file" >&2
while :; do
  # Asked before the capture, so that the last capture is of the job as it ended.
  states=$(squeue --noheader --jobs "$job" --format %T 2>&1)
  {
    date
    scontrol --details show job "$job"
    case $states in *RUNNING*) sstat --parsable2 --allsteps --jobs "$job" ;; esac
  } >>"$file" 2>&1
  # Any other error may be a busy controller, so the polling goes on.
  case $states in '' | *'Invalid job id'* | *'not found'*) break ;; esac
  sleep "$interval" || exit
done

# Accounting runs a little behind the controller.
sleep 5
sacct --parsable2 --duplicates --format ALL --jobs "$job" >>"$file" 2>&1
echo "Done. Drop $file on Jobscope." >&2
