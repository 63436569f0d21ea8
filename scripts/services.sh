#!/usr/bin/env bash
# Starts or stops the servers that the tests behind the build tag `integration` use: Kafka, PostgreSQL,
# MariaDB and SeaweedFS for S3, on loopback only, with their data in a folder of their own.
#
#   scripts/services.sh start|stop|halt|restart [kafka] [postgres] [mariadb] [s3]
#
# `start` installs what is missing: Kafka's jars with Maven, SeaweedFS with micromamba unless `weed` is on the
# PATH, and the rest with apt-get. `stop` deletes the data, and `halt` and `restart` keep it. A second set of
# servers needs its own FSQLC_SERVICES_DIR, and FSQLC_SERVICES_SHIFT to add to every port.
set -euo pipefail

KAFKA_VERSION=3.9.1 SEAWEEDFS_VERSION=4.18
HOME_DIR=${FSQLC_SERVICES_DIR:-${TMPDIR:-/tmp}/fsqlc-services-$(id -u)}
JARS=${XDG_CACHE_HOME:-$HOME/.cache}/fsqlc/kafka-$KAFKA_VERSION
# The tests hold the same ports.
KAFKA_PORT=19092 KAFKA_CONTROLLER_PORT=19093 KAFKA_SASL_PORT=19094 POSTGRES_PORT=15432 MARIADB_PORT=13306
S3_PORT=18333 S3_MASTER_PORT=19333 S3_VOLUME_PORT=18080 S3_FILER_PORT=18888
for port in KAFKA{,_CONTROLLER,_SASL} POSTGRES MARIADB S3{,_MASTER,_VOLUME,_FILER}; do
  declare "${port}_PORT=$((${port}_PORT + ${FSQLC_SERVICES_SHIFT:-0}))"
done

install() {
  local sudo=()
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

listens() { (exec 3<>"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }

await() {
  for _ in $(seq 600); do
    if "${@:2}" >/dev/null 2>&1; then return; fi
    sleep 0.2
  done
  echo "$1 did not start:" >&2
  tail -n 30 "$HOME_DIR/$1/log" >&2
  exit 1
}

# PostgreSQL refuses to run as root.
unprivileged() {
  if [ "$(id -u)" = 0 ]; then (cd / && runuser -u postgres -- "$@"); else "$@"; fi
}

start_kafka() {
  local dir=$HOME_DIR/kafka
  command -v mvn >/dev/null || install maven
  if [ ! -e "$JARS/complete" ]; then
    mkdir -p "$JARS"
    cat >"$JARS/pom.xml" <<POM
<project><modelVersion>4.0.0</modelVersion><groupId>fsqlc</groupId><artifactId>broker</artifactId><version>0</version>
<dependencies>
<dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>$KAFKA_VERSION</version></dependency>
<dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version></dependency>
</dependencies></project>
POM
    mvn -q -B -f "$JARS/pom.xml" dependency:copy-dependencies -DoutputDirectory="$JARS"
    touch "$JARS/complete"
  fi
  cat >"$dir/server.properties" <<PROPERTIES
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@127.0.0.1:$KAFKA_CONTROLLER_PORT
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://127.0.0.1:$KAFKA_PORT,CONTROLLER://127.0.0.1:$KAFKA_CONTROLLER_PORT,SASL_PLAINTEXT://127.0.0.1:$KAFKA_SASL_PORT
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT
sasl.enabled.mechanisms=PLAIN
listener.name.sasl_plaintext.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_fsqlc="fsqlc";
log.dirs=$dir/data
log.retention.ms=-1
log.cleaner.enable=false
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
group.initial.rebalance.delay.ms=0
PROPERTIES
  local java=(java -Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Dorg.slf4j.simpleLogger.defaultLogLevel=warn -cp "$JARS/*")
  [ -e "$dir/data" ] || "${java[@]}" kafka.tools.StorageTool format -t ZnNxbGMtdGVzdC1rYWZrYQ -c "$dir/server.properties" >"$dir/log" 2>&1
  nohup "${java[@]}" kafka.Kafka "$dir/server.properties" >>"$dir/log" 2>&1 &
  echo $! >"$dir/pid"
  await kafka listens $KAFKA_PORT
}

start_postgres() {
  local dir=$HOME_DIR/postgres bin
  compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || install postgresql
  bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
  if [ ! -e "$dir/data" ]; then
    [ "$(id -u)" != 0 ] || chown postgres "$dir"
    echo fsqlc >"$dir/password"
    unprivileged "$bin/initdb" -D "$dir/data" -U fsqlc -A scram-sha-256 -E UTF8 --no-sync --pwfile="$dir/password" >/dev/null
    unprivileged "$bin/postgres" --single -D "$dir/data" postgres <<<'CREATE DATABASE fsqlc' >/dev/null 2>&1
  fi
  unprivileged "$bin/pg_ctl" start -s -w -D "$dir/data" -l "$dir/log" -o "-h 127.0.0.1 -p $POSTGRES_PORT -k $dir -F"
  head -n 1 "$dir/data/postmaster.pid" >"$dir/pid"
}

start_mariadb() {
  local dir=$HOME_DIR/mariadb PATH=$PATH:/usr/sbin
  command -v mariadbd >/dev/null || install mariadb-server
  local options=(--no-defaults --datadir="$dir/data" --user="$(id -un)" --innodb-log-file-size=16M)
  [ -e "$dir/data" ] || mariadb-install-db "${options[@]}" --skip-test-db >"$dir/log" 2>&1
  echo "CREATE DATABASE IF NOT EXISTS fsqlc CHARACTER SET utf8mb4;
GRANT ALL ON fsqlc.* TO 'fsqlc'@'127.0.0.1' IDENTIFIED BY 'fsqlc';" >"$dir/init.sql"
  nohup mariadbd "${options[@]}" --bind-address=127.0.0.1 --port=$MARIADB_PORT --socket="$dir/socket" --skip-name-resolve \
    --init-file="$dir/init.sql" >>"$dir/log" 2>&1 &
  echo $! >"$dir/pid"
  await mariadb mariadb --no-defaults -h 127.0.0.1 -P $MARIADB_PORT -u fsqlc -pfsqlc fsqlc -e 'SELECT 1'
}

# The bucket is fsqlc, the access key fsqlc and the secret key fsqlc-secret.
start_s3() {
  local dir=$HOME_DIR/s3 own=${JARS%/*}/seaweedfs-$SEAWEEDFS_VERSION
  local PATH=$own/bin:$PATH
  command -v curl >/dev/null || install curl
  if ! command -v weed >/dev/null; then
    command -v micromamba >/dev/null || { echo "the S3 server needs SeaweedFS's weed on the PATH, or micromamba to install it" >&2; exit 1; }
    micromamba create -y -q -p "$own" -c conda-forge "seaweedfs=$SEAWEEDFS_VERSION" >/dev/null
  fi
  mkdir -p "$dir/data"
  echo '{"identities": [{"name": "fsqlc", "credentials": [{"accessKey": "fsqlc", "secretKey": "fsqlc-secret"}],
    "actions": ["Admin", "Read", "Write", "List"]}]}' >"$dir/identities.json"
  nohup weed server -dir="$dir/data" -ip=127.0.0.1 -master.telemetry=false -master.port=$S3_MASTER_PORT -master.electionTimeout=1s \
    -master.volumeSizeLimitMB=256 -volume.port=$S3_VOLUME_PORT -volume.max=200 -volume.preStopSeconds=0 \
    -filer -filer.port=$S3_FILER_PORT -filer.localSocket="$dir/filer.sock" \
    -s3 -s3.port=$S3_PORT -s3.port.iceberg=0 -s3.localSocket="$dir/s3.sock" -s3.config="$dir/identities.json" >>"$dir/log" 2>&1 &
  echo $! >"$dir/pid"
  await s3 listens $S3_PORT
  local put=(curl -s -X PUT --noproxy '*' --aws-sigv4 aws:amz:us-east-1:s3 -u fsqlc:fsqlc-secret -H x-amz-content-sha256:UNSIGNED-PAYLOAD)
  "${put[@]}" "http://127.0.0.1:$S3_PORT/fsqlc" >/dev/null
  # A new server takes one write, and holds the next for some 20 s while it makes its volumes.
  for _ in 1 2; do await s3 "${put[@]}" -f -d ready "http://127.0.0.1:$S3_PORT/fsqlc/ready"; done
}

# A process id may have passed to another program, so the command line must name the server's folder.
runs() { grep -qsF "$HOME_DIR/$1/" "/proc/$(cat "$HOME_DIR/$1/pid" 2>/dev/null || echo none)/cmdline"; }

start() {
  mkdir -p "$HOME_DIR/$1"
  runs "$1" || "start_$1"
}

halt() {
  local signal=TERM
  [ "$1" != postgres ] || signal=INT
  if runs "$1"; then kill -$signal "$(cat "$HOME_DIR/$1/pid")"; fi
  while runs "$1"; do sleep 0.1; done
}

usage() {
  echo "usage: $0 start|stop|halt|restart [kafka] [postgres] [mariadb] [s3]" >&2
  exit 2
}

action=${1:-}
[ $# -gt 1 ] || set -- "$action" kafka postgres mariadb s3
for server in "${@:2}"; do
  case $server in kafka | postgres | mariadb | s3) ;; *) usage ;; esac
  case $action in
    start) start "$server" ;;
    stop) halt "$server"; rm -rf "${HOME_DIR:?}/$server" ;;
    halt) halt "$server" ;;
    restart) halt "$server"; start "$server" ;;
    *) usage ;;
  esac
done
