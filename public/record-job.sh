#!/bin/sh
# Records a Slurm job for Jobscope: sh record-job.sh [-o FILE] JOBID [SECONDS]
# Samples the job every 30 s until it ends, then adds its accounting rows.
# Appends to job-JOBID.txt, or to FILE. With -o - it writes to standard output.
# To keep it going after you log out: nohup sh record-job.sh JOBID &
set -u
export LC_ALL=C SLURM_TIME_FORMAT=standard

# Each sample is a request to the controller, and Slurm's manuals ask for few of those.
shortest_interval=10
longest_pause_while_waiting=300

usage() {
  echo "usage: sh record-job.sh [-o FILE] JOBID [SECONDS]" >&2
  exit 2
}

# Prints 30, 2.5 or 5m as whole seconds, and fails on anything else.
whole_seconds() {
  printf '%s\n' "$1" | awk '
    !/^[0-9]*\.?[0-9]+[smh]?$/ { exit 1 }
    { printf "%d\n", $0 * (/h/ ? 3600 : /m/ ? 60 : 1) }'
}

# Prints the states in $record, one to a line. An array has one for each task.
states() {
  printf '%s\n' "$record" | sed -n 's/^ *JobState=\([A-Z_]*\).*/\1/p'
}

has_ended() {
  case $record in
    JobId=*) ! states | grep -Eqv '^(COMPLETED|FAILED|CANCELLED|TIMEOUT|OUT_OF_MEMORY|(NODE|BOOT)_FAIL|PREEMPTED|DEADLINE|REVOKED)$' ;;
    *'Invalid job id'* | *'not found'*) true ;;
    # Any other error may be a busy controller, so the recording goes on.
    *) false ;;
  esac
}

sample_use() {
  case $job in
    *[_+]*)
      # Given 12_3, sstat samples every task of array 12. The raw id means one task, except for the task that
      # keeps the array's number, so the rows are filtered too.
      raw_id=$(printf '%s\n' "$record" | sed -n '1s/^JobId=\([0-9]*\).*/\1/p')
      sstat --parsable2 --allsteps --jobs "$raw_id" |
        awk -F . -v raw_id="$raw_id" -v job="$job" 'NR == 1 || $1 == raw_id || $1 == job'
      ;;
    *) sstat --parsable2 --allsteps --jobs "$job" ;;
  esac
}

record_job() {
  waiting_pause=$interval
  while :; do
    # This fails once nobody reads the output, as when ssh has gone.
    date || exit
    record=$(scontrol --details show job "$job" 2>&1)
    printf '%s\n\n' "$record"
    if has_ended; then break; fi
    if states | grep -qx RUNNING; then
      sample_use
      pause=$interval
      waiting_pause=$interval
    else
      pause=$waiting_pause
      waiting_pause=$((waiting_pause * 2))
      if [ "$waiting_pause" -gt "$longest_pause_while_waiting" ]; then waiting_pause=$longest_pause_while_waiting; fi
      if [ "$pause" -lt "$interval" ]; then pause=$interval; fi
    fi
    sleep "$pause" || exit
  done
  # Accounting runs a little behind the controller.
  sleep 5
  sacct --parsable2 --duplicates --format ALL --jobs "$job"
}

file=
while getopts o: option; do
  case $option in
    o) file=$OPTARG ;;
    *) usage ;;
  esac
done
shift $((OPTIND - 1))
case ${1:-} in '' | [!0-9]* | *[!0-9_+]*) usage ;; esac
job=$1
file=${file:-job-$job.txt}
interval=$(whole_seconds "${2:-30}") || usage
if [ "$interval" -lt "$shortest_interval" ]; then
  echo "Sampling every $shortest_interval s, the shortest interval." >&2
  interval=$shortest_interval
fi
if ! command -v scontrol >/dev/null; then
  echo "scontrol was not found. Run this on the cluster." >&2
  exit 1
fi

if [ "$file" = - ]; then
  record_job </dev/null 2>&1
else
  true >>"$file" || exit
  echo "Recording job $job in $file" >&2
  record_job </dev/null >>"$file" 2>&1
  echo "Done. Drop $file on Jobscope." >&2
fi
