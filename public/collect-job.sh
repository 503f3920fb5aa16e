#!/bin/sh
# Collects what explains a Slurm job into one file: sh collect-job.sh [-o FILE] JOBID
# It writes job-JOBID-collected.txt, or FILE, or with -o - standard output. It changes nothing else and sends nothing.
# The file shows each command and its output. What the site lacks is left out.
set -u
# Job names and paths are split into words below, and must not be taken for patterns.
set -f
export LC_ALL=C SLURM_TIME_FORMAT=standard
# These would change what the commands list.
unset SQUEUE_STATES SQUEUE_USERS SQUEUE_PARTITION SQUEUE_ACCOUNT SQUEUE_NAMES SQUEUE_QOS SINFO_FORMAT

log_lines=200
# A progress bar can make one line of many megabytes.
log_bytes=200000
logs_per_array=3
most_parents=30

usage() {
  echo "usage: sh collect-job.sh [-o FILE] JOBID" >&2
  exit 2
}

# Prints a command as it would be typed.
prompt() {
  printf '$'
  for word in "$@"; do
    case $word in
      *[!A-Za-z0-9_./,:=+@-]*) printf " '%s'" "$(printf '%s' "$word" | sed "s/'/'\\\\''/g")" ;;
      *) printf ' %s' "$word" ;;
    esac
  done
  echo
}

# Prints a command and its output, unless it fails or gives nothing but a header.
show() {
  output=$("$@" 2>/dev/null) || return
  [ "$(printf '%s\n' "$output" | wc -l)" -gt 1 ] || return
  prompt "$@"
  printf '%s\n' "$output"
}

show_date() {
  prompt date
  date
}

# Prints a field of the first record in $record, to the end of its line.
recorded() {
  printf '%s\n' "$record" | sed -n "s/^\(.* \)\{0,1\}$1=//p" | head -n 1
}

# accounted ID FIELD: prints a field of the job's last attempt.
accounted() {
  sacct -n -P -X -o "$2" -j "$1" 2>/dev/null | head -n 1
}

# fact ID SCONTROL_FIELD SACCT_FIELD: from $record while Slurm has one, and else from accounting.
fact() {
  if [ -n "$record" ]; then recorded "$2"; else accounted "$1" "$3"; fi
}

load_record() {
  record=$(scontrol -d show job "$1" 2>/dev/null) || record=
}

# Shows a job's accounting and record, and fails if there is neither.
show_job() {
  show sacct -P -D -o ALL -j "$1"
  accounting_status=$?
  load_record "$1"
  [ -n "$record" ] || return $accounting_status
  show_date
  prompt scontrol -d show job "$1"
  printf '%s\n' "$record"
}

# in_folder FOLDER PATH
in_folder() {
  case $2 in
    /*) printf '%s\n' "$2" ;;
    *) printf '%s\n' "$1/$2" ;;
  esac
}

# Prints the path of the script that a job was submitted with, unless it has changed since.
unchanged_script_path() {
  folder=$(accounted "$1" WorkDir)
  submitted=$(accounted "$1" Submit | tr -cd 0-9)
  for word in $(accounted "$1" SubmitLine); do
    path=$(in_folder "$folder" "$word")
    if [ -f "$path" ] && [ "$(head -c 2 "$path" 2>/dev/null)" = '#!' ] && [ "${path##*/}" != sbatch ]; then
      [ "$(date -r "$path" +%Y%m%d%H%M%S)" -le "$submitted" ] 2>/dev/null && printf '%s\n' "$path"
      return
    fi
  done
}

# Sets $script to a job's script, and $script_prompt to the command that gave it.
load_script() {
  script=$(scontrol write batch_script "$1" - 2>/dev/null)
  script_prompt=$(prompt scontrol write batch_script "$1" -)
  case $script in '#!'*) return ;; esac
  # sacct repeats the script for each task of an array.
  script=$(sacct -B -j "$1" 2>/dev/null | awk '/^Batch Script for / && NR > 1 { exit } { print }')
  script_prompt=$(prompt sacct -B -j "$1")
  case $script in *'#!'*) return ;; esac
  script=
  if path=$(unchanged_script_path "$1") && [ -n "$path" ]; then
    script=$(cat "$path")
    script_prompt=$(prompt cat "$path")
  fi
}

# requested ID LETTER NAME: prints the last value of an sbatch option in $script and the job's command line.
requested() {
  {
    printf '%s\n' "$script" | sed -n -e '/^Batch Script for /d' -e '/^---/d' -e '/^[[:space:]]*[^#[:space:]]/q' \
      -e 's/^#SBATCH\([^#]*\).*/\1/p'
    accounted "$1" SubmitLine
  } | tr -d "\"'" | awk -v short="-$2" -v long="--$3" '
    { for (i = 1; i <= NF; i++) {
        if ($i == short || $i == long) value = $(i + 1)
        else if (index($i, long "=") == 1) value = substr($i, length(long) + 2)
        else if (index($i, short) == 1) value = substr($i, 3)
    } }
    END { print value }'
}

# expand_pattern ID PATTERN: fills in a log's name as Slurm does, such as logs/%x-%A_%3a.out.
expand_pattern() {
  PATTERN=$2 NAME=$(accounted "$1" JobName) awk -v id="$1" -v raw_id="$(accounted "$1" JobIDRaw)" \
    -v user="$(accounted "$1" User)" -v node="$(accounted "$1" NodeList)" 'BEGIN {
      is_task = split(id, part, "_") == 2
      value["j"] = raw_id; value["J"] = raw_id; value["A"] = part[1]; value["a"] = is_task ? part[2] : "4294967294"
      value["x"] = ENVIRON["NAME"]; value["u"] = user; value["N"] = node; value["%"] = "%"
      rest = ENVIRON["PATTERN"]
      while (match(rest, /%[0-9]*[jJAaxuN%]/)) {
        letter = substr(rest, RSTART + RLENGTH - 1, 1)
        text = value[letter]
        while (letter ~ /[jJAa]/ && length(text) < substr(rest, RSTART + 1, RLENGTH - 2) + 0) text = "0" text
        printf "%s%s", substr(rest, 1, RSTART - 1), text
        rest = substr(rest, RSTART + RLENGTH)
      }
      print rest
    }'
}

show_log() {
  [ -f "$1" ] && [ -r "$1" ] || return
  prompt tail -n "$log_lines" "$1"
  printf '%s\n' "$(tail -n "$log_lines" "$1" | tail -c "$log_bytes" | tr -d '\000')"
}

# Shows the end of the output and error files of one job or array task. Needs its $script.
show_logs() {
  load_record "$1"
  # A job that has not started has no log. A file of that name would be another job's.
  case $(fact "$1" JobState State) in PENDING*) return ;; esac
  case $(accounted "$1" NodeList) in 'None assigned') return ;; esac
  folder=$(fact "$1" WorkDir WorkDir)
  # Accounting has these paths from Slurm 24.05 on. Before that they follow from the request.
  out=$(fact "$1" StdOut StdOut)
  err=$(fact "$1" StdErr StdErr)
  if [ -z "$out" ]; then
    out=$(requested "$1" o output)
    err=$(requested "$1" e error)
  fi
  case $1 in
    *_*) out=${out:-slurm-%A_%a.out} ;;
    *) out=${out:-slurm-%j.out} ;;
  esac
  out=$(in_folder "$folder" "$(expand_pattern "$1" "$out")")
  show_log "$out"
  if [ -n "$err" ]; then
    err=$(in_folder "$folder" "$(expand_pattern "$1" "$err")")
    if [ "$err" != "$out" ]; then show_log "$err"; fi
  fi
}

# Prints the first few tasks of an array that failed. For a plain job that failed, it prints its id.
failed_tasks() {
  sacct -n -P -X -o JobID,State -j "$1" 2>/dev/null |
    awk -F '|' '$2 ~ /^(FAILED|TIMEOUT|OUT_OF_MEMORY|NODE_FAIL)/ { print $1 }' | head -n "$logs_per_array"
}

# Prints the ids that a job depends on. The record drops a term once it is met, so the request is read too.
parents_of() {
  { recorded Dependency; requested "$1" d dependency; } | sed 's/+[0-9]*//g; s/_\*//g' | tr -c '0-9_' '\n' | grep '^[0-9]'
}

# Shows the jobs that $1 depends on, then the jobs that those depend on, and so on.
show_parents() {
  seen=" $job "
  shown=0
  # shellcheck disable=SC2086 # One word for each id.
  set -- $1
  while [ $# -gt 0 ]; do
    parent=$1
    shift
    case $seen in *" $parent "*) continue ;; esac
    if [ "$shown" -ge "$most_parents" ]; then
      echo "Only the nearest $most_parents of the jobs that it depends on were collected." >&2
      return
    fi
    seen="$seen$parent "
    shown=$((shown + 1))
    show_job "$parent" || continue
    load_script "$parent"
    # shellcheck disable=SC2046 # One word for each id.
    set -- "$@" $(parents_of "$parent")
    for task in $(failed_tasks "$parent"); do show_logs "$task"; done
  done
}

show_partition() {
  show_date
  show squeue -p "$1" -o '%i|%P|%u|%a|%q|%T|%M|%l|%D|%C|%m|%b|%Q|%V|%S|%R|%j'
  show sinfo -N -l -p "$1"
  show sinfo -R -p "$1"
  for name in $(echo "$1" | tr , ' '); do show scontrol show partition "$name"; done
}

collect() {
  show_job "$job" || return
  state=$(fact "$job" JobState State)
  partition=$(fact "$job" Partition Partition)
  partition=${partition%% *}
  case $state in RUNNING*) show sstat -P -a -j "$(recorded JobId | cut -d ' ' -f 1)" ;; esac

  load_script "$job"
  if [ -n "$script" ]; then printf '%s\n%s\n' "$script_prompt" "$script"; fi
  parents=$(parents_of "$job")

  tasks=$(failed_tasks "$job")
  tasks=${tasks:-$(accounted "$job" JobID | grep -v '\[')}
  for task in ${tasks:-$job}; do show_logs "$task"; done

  show_parents "$parents"
  if [ -n "$partition" ]; then
    show_partition "$partition"
    case $state in PENDING*) show sprio -l -p "$partition" ;; esac
  fi
  return 0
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
file=${file:-job-$job-collected.txt}

if ! collected=$(collect </dev/null); then
  echo "Neither sacct nor scontrol knows job $job. Check the id, and run this on the cluster that had the job." >&2
  exit 1
fi
if [ "$file" = - ]; then
  printf '%s\n' "$collected"
else
  printf '%s\n' "$collected" >"$file" || exit
  echo "Wrote $file. It has your script and the end of your log, so look through it before you send it." >&2
fi
