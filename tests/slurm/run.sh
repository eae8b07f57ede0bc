#!/usr/bin/env bash
# Follows docs/running.md on a real one-node Slurm, with the host worker. Run it as root, after a build and
#   apt-get install slurmctld slurmd slurm-client munge iproute2
set -euo pipefail

# In namespaces of their own, the daemons cannot be reached from outside, and end when this script does.
if [[ $$ -ne 1 ]]; then exec unshare --net --uts --pid --mount-proc --kill-child "$0"; fi
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # Slurm's getaddrinfo() finds nothing while 127.0.0.1 is the only address

root=$(dirname "$(readlink -f "$0")")/../..
export PATH=$root/build/bin:$PATH OMP_NUM_THREADS=1
work=$(mktemp -d)
trap '[[ $? -eq 0 ]] || tail "$work"/*.log "$work"/*.out; rm -rf "$work"' EXIT
cd "$work"

start_slurm() {
  mungekey --create --keyfile munge.key
  munged --force --key-file "$work/munge.key" --socket "$work/munge.socket" --pid-file "$work/munge.pid" \
    --log-file "$work/munge.log" --seed-file "$work/munge.seed" 2>/dev/null
  export SLURM_CONF=$work/slurm.conf
  cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=localhost CPUs=2
PartitionName=all Nodes=localhost Default=YES
END
  mkdir state spool
  slurmctld -D >slurmctld.log 2>&1 &
  slurmd -D >slurmd.log 2>&1 &
  timeout 60 bash -c 'until sinfo --noheader --states=idle 2>/dev/null | grep -q localhost; do sleep 1; done'
}

# Prints the job's id, without the ";cluster" that may follow it.
submit() {
  timeout 300 sbatch --parsable --wait --array="$1" "$root/scripts/slurm-array" results "${run[@]}" | cut -d ';' -f 1
}

expect() { # STATUS TEXT COMMAND...
  local status=0 output
  output=$("${@:3}" 2>&1) || status=$?
  if [[ $status -ne $1 || $output != *"$2"* ]]; then
    printf 'FAILED: %s\nexpected status %s and "%s", got %s and:\n%s\n' "${*:3}" "$1" "$2" "$status" "$output"
    exit 1
  fi
  echo "ok: $2"
}

start_slurm
run=(gpuconform --worker gpuconform-host-worker --tier smoke)
"${run[@]}" --report one >one.log 2>&1
same="NO CHANGE: $(grep -c '"status":"pass"' one/results.jsonl) same bits."

job=$(submit 0-3)
gpuconform report "results/$job"/shard-* --out merged
expect 0 "$same" gpuconform diff one merged

rm -r "results/$job/shard-2"
expect 0 "Shard 2 of 4 is missing" gpuconform report "results/$job"/shard-* --out merged
expect 1 "missing; NEW is incomplete" gpuconform diff one merged

again=$(GTEST_TOTAL_SHARDS=4 submit 2)
gpuconform report "results/$job"/shard-* "results/$again"/shard-* --out merged
expect 0 "$same" gpuconform diff one merged

stranger=$(GPUCONFORM_SEED=2 GTEST_TOTAL_SHARDS=4 submit 2)
expect 2 "not shards of one run: seed" gpuconform report "results/$job" "results/$stranger" --out merged

run=(gpuconform --worker gpuconform_bad_worker --subject wrong --case 'gemm float m=3 n=2 k=5')
status=0
job=$(submit 0) || status=$?
expect 0 '"status":"fail"' cat "results/$job/shard-0/results.jsonl"
expect 0 "sbatch exits with 1" echo "sbatch exits with $status"
echo PASSED
