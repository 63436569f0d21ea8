#!/usr/bin/env bash
# Tries fsqlc submit on a standalone Flink cluster on loopback, with two TaskManagers and Flink's SQL
# gateway. Flink is installed on first use.
#
#   scripts/cluster-test.sh [1.20|2.2|2.3]
set -euo pipefail

FSQLC=${FSQLC:-$PWD/fsqlc}
FLINK=${1:-2.2}
classpath=$(go tool flink classpath --flink "$FLINK" --with gateway)
RPC_PORT=16123 REST_PORT=18081 GATEWAY_PORT=18093
SECRET=correct-horse-battery
dir=$(mktemp -d)
pids=()
trap 'kill -9 "${pids[@]}" 2>/dev/null; wait 2>/dev/null; rm -rf "$dir"' EXIT

fail() {
  echo "FAILED: $*" >&2
  (cd "$dir" && grep -v '^\s' ./*.log | tail -n 60) >&2
  exit 1
}

await() {
  for _ in $(seq 600); do
    if "${@:2}" >/dev/null 2>&1; then return; fi
    for pid in "${pids[@]}"; do kill -0 "$pid" 2>/dev/null || fail "one of Flink's processes ended"; done
    sleep 0.5
  done
  fail "waited in vain for $1"
}

start() {
  FLINK_CONF_DIR=$dir java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx512m -Duser.timezone=UTC -Djava.io.tmpdir="$dir/tmp" \
    --add-opens=java.base/java.{util,lang,time}=ALL-UNNAMED -Dlog4j2.level=WARN \
    -cp "$classpath" "org.apache.flink.$2" "${@:3}" >"$dir/$1.log" 2>&1 &
  pids+=($!)
}

cluster() { curl -fsS "http://127.0.0.1:$REST_PORT$1" "${@:2}"; }
has_slots() { cluster /overview | grep -q '"taskmanagers":2'; }
submit() { "$FSQLC" submit --gateway "http://127.0.0.1:$GATEWAY_PORT" "$@"; }

start_cluster() {
  mkdir "$dir/tmp"
  cat >"$dir/config.yaml" <<YAML
jobmanager.rpc.address: 127.0.0.1
jobmanager.rpc.port: $RPC_PORT
jobmanager.bind-host: 127.0.0.1
rest.address: 127.0.0.1
rest.bind-address: 127.0.0.1
rest.port: $REST_PORT
taskmanager.host: 127.0.0.1
taskmanager.bind-host: 127.0.0.1
taskmanager.numberOfTaskSlots: 1
taskmanager.cpu.cores: 1
taskmanager.memory.framework.heap.size: 128m
taskmanager.memory.framework.off-heap.size: 64m
taskmanager.memory.task.heap.size: 256m
taskmanager.memory.task.off-heap.size: 0b
taskmanager.memory.network.min: 32m
taskmanager.memory.network.max: 32m
taskmanager.memory.managed.size: 128m
taskmanager.memory.jvm-metaspace.size: 256m
taskmanager.memory.jvm-overhead.min: 192m
taskmanager.memory.jvm-overhead.max: 192m
pekko.ask.timeout: 2 min
pekko.startup-timeout: 2 min
heartbeat.timeout: 300000
execution.target: remote
execution.checkpointing.savepoint-dir: file://$dir/savepoints
sql-gateway.endpoint.rest.address: 127.0.0.1
sql-gateway.endpoint.rest.bind-address: 127.0.0.1
sql-gateway.endpoint.rest.port: $GATEWAY_PORT
YAML
  start jobmanager runtime.entrypoint.StandaloneSessionClusterEntrypoint --configDir "$dir"
  start gateway table.gateway.SqlGateway
  start taskmanager1 runtime.taskexecutor.TaskManagerRunner --configDir "$dir"
  start taskmanager2 runtime.taskexecutor.TaskManagerRunner --configDir "$dir"
  await "the gateway" curl -fsS "http://127.0.0.1:$GATEWAY_PORT/info"
  await "two TaskManagers" has_slots
}

# add_orders FIRST LAST adds a file of orders, all at once.
add_orders() {
  mkdir -p "$dir/orders"
  for id in $(seq "$1" "$2"); do
    printf '%d,%d,%d,2024-03-01 10:%02d:%02d\n' "$id" $((id % 4)) $((id * 37 % 101)) $((id / 60)) $((id % 60))
  done >"$dir/next.csv"
  mv "$dir/next.csv" "$dir/orders/$1.csv"
}

# orders [OPTIONS] defines the table of orders.
orders() {
  echo "SET 'parallelism.default' = '2';
    CREATE TABLE orders (id BIGINT, customer INT, amount BIGINT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '1' SECOND)
    WITH ('connector' = 'filesystem', 'path' = '$dir/orders', 'format' = 'csv' ${1:-});"
}

join_and_window() {
  cat >"$dir/revenue.sql" <<SQL
$(orders)
CREATE TABLE revenue (customer INT, window_end TIMESTAMP(3), total BIGINT, label STRING)
  WITH ('connector' = 'filesystem', 'path' = '\${OUT}', 'format' = 'csv');
CREATE VIEW pairs AS SELECT a.customer, a.ts, b.amount FROM orders a JOIN orders b
  ON a.customer = b.customer AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '9' SECOND;
INSERT INTO revenue SELECT customer, window_end, SUM(amount), '收入'
  FROM TABLE(TUMBLE(TABLE pairs, DESCRIPTOR(ts), INTERVAL '20' SECOND)) GROUP BY customer, window_start, window_end;
SQL
  OUT=$dir/by-runner "$FSQLC" run "$dir/revenue.sql"
  OUT=$dir/$SECRET submit "$dir/revenue.sql" --wait
  diff <(sort "$dir"/by-runner/part-*) <(sort "$dir/$SECRET"/part-*) || fail "Flink's rows are not the runner's"
  if grep -rq "$SECRET" "$dir/savepoints"; then fail "a variable's value was written to a plan"; fi
  echo "ok: a join and window job gives the runner's $(cat "$dir"/by-runner/part-* | wc -l) rows"
}

# totals AGGREGATE FILTER writes a job that watches for new orders, and prints each customer's total.
totals() {
  echo "$(orders ", 'source.monitor-interval' = '200 ms'")
    CREATE TABLE totals (customer INT, total BIGINT) WITH ('connector' = 'print', 'print-identifier' = 'total');
    INSERT INTO totals SELECT customer, $1 FROM orders WHERE $2 GROUP BY customer;" >"$dir/totals.sql"
}

# has_totals LAST holds when Flink has printed the totals of the orders up to LAST, and a row for each order once.
has_totals() {
  local printed
  printed=$(cat "$dir"/taskmanager?.log | grep '^total.*> +')
  [ "$(wc -l <<<"$printed")" = $(($1 + 1)) ] || return 1
  awk -F, -v last="$1" '$1 <= last { sum[$2] += $3 } END { for (c in sum) print "[" c ", " sum[c] "]" }' "$dir"/orders/*.csv |
    while read -r row; do grep -qF "$row" <<<"$printed" || return 1; done
}

replace() {
  local first second
  totals 'SUM(amount)' TRUE
  first=$(submit "$dir/totals.sql")
  await "the first totals" has_totals 59

  totals 'MAX(amount)' TRUE
  if submit "$dir/totals.sql" --replace "$first"; then fail "an unsafe change was submitted"; fi
  cluster "/jobs/$first/status" | grep -q RUNNING || fail "an unsafe change stopped the job"
  echo "ok: --replace refuses SUM to MAX, and the old job runs on"

  totals 'SUM(amount)' 'id < 90'
  second=$(submit "$dir/totals.sql" --replace "$first" --steady 2s)
  add_orders 60 99
  await "the totals of job $second" has_totals 89
  echo "ok: --replace with an added filter keeps the totals"
  cluster "/jobs/$second?mode=cancel" -X PATCH >/dev/null
}

# moving AGGREGATES COLUMNS writes a job with a relative path. Each row that it prints ends in a customer's total.
moving() {
  echo "$(orders ", 'source.monitor-interval' = '200 ms'" | sed "s|$dir/||")
    CREATE TABLE totals (customer INT, $2) WITH ('connector' = 'print', 'print-identifier' = 'moving');
    INSERT INTO totals SELECT customer, $1 FROM orders GROUP BY customer;" >moving.sql
}

# has_moved holds when the two engines together have printed a row for each order once, and each customer's total.
has_moved() {
  local printed
  printed=$(cat runner.log taskmanager?.log | grep '^moving.*> +')
  [ "$(wc -l <<<"$printed")" = "$(cat orders/*.csv | wc -l)" ] || return 1
  awk -F, '{ sum[$2] += $3 } END { for (c in sum) print "\\[" c ",.* " sum[c] "\\]" }' orders/*.csv |
    while read -r row; do grep -q "$row" <<<"$printed" || return 1; done
}

# run_here FLAGS runs that job until it has caught up, and stops it.
run_here() {
  "$FSQLC" run moving.sql "$@" >>runner.log &
  pids+=($!)
  await "the runner's totals" has_moved
  kill "${pids[-1]}" && wait "${pids[-1]}"
  unset 'pids[-1]'
}

is_finished() { cluster "/jobs/$1/status" | grep -q FINISHED; }

move() {
  local first second
  cd "$dir"
  moving 'COUNT(*), SUM(amount)' 'n BIGINT, total BIGINT'
  run_here --checkpoint-dir state --flink "$FLINK"
  "$FSQLC" migrate state --to moving.sql --for flink -o moved --flink "$FLINK"
  first=$(submit moved/plan.json --from "$PWD/moved" --steady 2s)
  add_orders 101 130
  await "the totals of job $first" has_moved
  echo "ok: a job moves from the runner to Flink"

  moving 'SUM(amount)' 'total BIGINT'
  second=$(submit moving.sql --replace "$first" --steady 2s)
  add_orders 131 160
  await "the totals of job $second" has_moved
  echo "ok: --replace migrates the state of a job that drops an aggregate"

  cluster "/jobs/$second/stop" -H 'Content-Type: application/json' -d '{}' >/dev/null
  await "job $second to stop" is_finished "$second"
  "$FSQLC" migrate savepoints/savepoint-"${second:0:6}"-* --plan savepoints/migrated-*/plan.json --to moving.sql --for runner -o back --flink "$FLINK"
  add_orders 161 190
  run_here --from back --checkpoint-dir state-2 --flink "$FLINK"
  echo "ok: it moves back to the runner"
}

start_cluster
add_orders 0 59
join_and_window
replace
move
