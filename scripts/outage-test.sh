#!/usr/bin/env bash
# Takes a broker, a database and the S3 server down in turn under one running job, and checks that the job ends
# with every row once in each of them. The servers are its own, on ports above those of scripts/services.sh.
#
#   scripts/outage-test.sh [FSQLC [SECONDS_DOWN]]
set -euo pipefail

services=$(realpath "$(dirname "$0")/services.sh") fsqlc=$(realpath "${1:-./fsqlc}") down=${2:-60}
work=$(mktemp -d) && chmod 755 "$work" && cd "$work"
export FSQLC_SERVICES_DIR=$work/services FSQLC_SERVICES_SHIFT=100
export AWS_ENDPOINT_URL=http://127.0.0.1:18433 AWS_ACCESS_KEY_ID=fsqlc AWS_SECRET_ACCESS_KEY=fsqlc-secret AWS_EC2_METADATA_DISABLED=true
job=
trap '[ -z "$job" ] || kill -9 "$job" 2>/dev/null || true; "$services" stop; rm -rf "$work"' EXIT
"$services" start kafka postgres s3

query() { PGPASSWORD=fsqlc psql -h 127.0.0.1 -p 15532 -U fsqlc fsqlc -qAtc "$1"; }
fail() { echo "$1" >&2; cat log >&2; exit 1; }
query 'CREATE TABLE in_database (n INT PRIMARY KEY)'

kafka="'connector' = 'kafka', 'properties.bootstrap.servers' = '127.0.0.1:19192', 'format' = 'json', 'scan.startup.mode' = 'earliest-offset'"
tables="
CREATE TABLE input (n INT) WITH ($kafka, 'topic' = 'input');
CREATE TABLE in_topic (n INT) WITH ($kafka, 'topic' = 'output', 'scan.bounded.mode' = 'latest-offset');
CREATE TABLE in_s3 (n INT) WITH ('connector' = 'filesystem', 'path' = 's3://fsqlc/output', 'format' = 'json');
CREATE TABLE in_database (n INT PRIMARY KEY NOT ENFORCED) WITH ('connector' = 'jdbc', 'table-name' = 'in_database',
  'url' = 'jdbc:postgresql://127.0.0.1:15532/fsqlc', 'username' = 'fsqlc', 'password' = 'fsqlc');"

rows=0
feed() {
  "$fsqlc" run -q - <<<"$tables CREATE TABLE numbers (n INT) WITH ('connector' = 'datagen', 'fields.n.kind' = 'sequence',
    'fields.n.start' = '$((rows + 1))', 'fields.n.end' = '$((rows + 1000))'); INSERT INTO input SELECT * FROM numbers;"
  rows=$((rows + 1000))
}
counts() {
  "$fsqlc" run -q - -D execution.runtime-mode=batch 2>/dev/null <<<"$tables CREATE TABLE printed (a BIGINT, b BIGINT) WITH ('connector' = 'print');
    INSERT INTO printed SELECT COUNT(*), COUNT(DISTINCT n) FROM $1;" || true
}
await_rows() {
  for table in in_database in_topic in_s3; do
    for try in $(seq 150) last; do
      [ "$(counts $table)" != "+I[$rows, $rows]" ] || break
      kill -0 "$job" || fail "the job has ended"
      [ "$try" != last ] || fail "$table has $(counts $table) rows and distinct rows, and should have $rows"
      sleep 2
    done
  done
}

feed
"$fsqlc" run - --checkpoint-dir s3://fsqlc/checkpoints -D execution.checkpointing.interval=2s 2>log <<<"$tables EXECUTE STATEMENT SET BEGIN
  INSERT INTO in_topic SELECT * FROM input; INSERT INTO in_s3 SELECT * FROM input; INSERT INTO in_database SELECT * FROM input; END;" &
job=$!
await_rows
for server in kafka postgres s3; do
  feed
  "$services" halt $server
  [ $server = kafka ] || feed
  sleep "$down"
  "$services" start $server
  feed
  await_rows
  echo "$server was down for $down s: $rows rows once in each table, after $(grep -c 'warning\[restarting\]' log || true) restarts in all"
done
kill "$job"
wait "$job" || fail "the job did not stop cleanly"
job=
