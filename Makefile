GOLANGCI_LINT_VERSION := v2.12.2
GOLANGCI_LINT ?= bin/golangci-lint-$(GOLANGCI_LINT_VERSION)
ACTIONLINT_VERSION := v1.7.12
ACTIONLINT ?= bin/actionlint-$(ACTIONLINT_VERSION)

# The standard library would link C wherever a C compiler is installed.
export CGO_ENABLED := 0

# A cached finding holds the path of the checkout that it came from, so no two checkouts share a cache.
export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache

.PHONY: build install test race lint integration conformance search search-flink table-search fuzz simulate s3-kill-test outage-test memory-test gateway-clients restore-test cluster-test savepoint-test

build:
	go build -o . ./cmd/...

install:
	go install ./cmd/...

test:
	go test ./...

# The packages that start goroutines, or that those goroutines run. Only the race detector needs cgo.
race:
	CGO_ENABLED=1 go test -race -timeout 30m . ./cmd/fsqlc/cli ./golden ./internal/tool/... ./runner/...

lint: $(GOLANGCI_LINT) $(ACTIONLINT)
	@unformatted=$$(gofmt -l .); [ -z "$$unformatted" ] || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet -tags integration ./...
	$(GOLANGCI_LINT) run --build-tags integration ./...
	$(ACTIONLINT) .github/workflows/*.yml examples/repository/.github/workflows/*.yml

bin/golangci-lint-%:
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$*
	mv bin/golangci-lint $@

bin/actionlint-%:
	GOBIN=$(CURDIR)/bin go install github.com/rhysd/actionlint/cmd/actionlint@$*
	mv bin/actionlint $@

# Installs and starts Kafka, PostgreSQL, MariaDB and an S3 server on loopback, tests against them, and stops them.
integration:
	trap 'scripts/services.sh stop' EXIT; scripts/services.sh start && go test -p 1 -tags integration ./runner/internal/connector/... ./runner/internal/s3 ./ast/mysql/...

# Runs random jobs in one process, with crashes, lost writes, I/O errors, rescaling and spilling.
SEED ?= 0
SEEDS ?= 10000
simulate:
	go test ./runner -run TestSimulatedFaults -count 1 -timeout 0 -seed $(SEED) -seeds $(SEEDS)

# Kills jobs whose input, output and checkpoints are on S3, and resumes each with an empty disk.
KILLS ?= 100
s3-kill-test: build
	scripts/services.sh start s3
	AWS_ENDPOINT_URL=http://127.0.0.1:18333 AWS_ACCESS_KEY_ID=fsqlc AWS_SECRET_ACCESS_KEY=fsqlc-secret \
		go run ./scripts/killtest -kills $(KILLS) -rows 100000 -s3 s3://fsqlc/killtest

# Takes a broker, a database and the S3 server down for a minute each, under one running job.
outage-test: build
	scripts/outage-test.sh

# Holds 10 GB of state, 50 million timers and one key of 2 GB, each in 1 GiB of memory. SCALE multiplies the sizes.
SCALE ?= 1
memory-test: build
	go run ./scripts/soak -scale $(SCALE) state timers key

# Runs Flink's JDBC driver and SQL client against the gateway.
gateway-clients: build
	scripts/gatewayclients/test.sh

# Stops and restores a job on each version of Flink, and then tries the verdicts of diff on 2.2. It needs Kafka running.
restore-test:
	go test -tags integration ./internal/tool/realflink ./internal/tool/flinkstate
	go run ./scripts/restoretest -listed
	go run ./scripts/restoretest -moves
	go run ./scripts/restoretest -n 500 -flink

# Reads the savepoints in the tests of Flink's planner, ties them to their plans, and writes them back.
PLANNER_TESTS ?= bin/flink-table-planner_2.12-2.2.0-tests.jar
savepoint-test: $(PLANNER_TESTS)
	go test ./internal/savepoint ./internal/tool/flinkstate -run Upstream -v -planner-tests $(abspath $(PLANNER_TESTS))

bin/flink-table-planner_2.12-%-tests.jar:
	mvn --quiet --batch-mode dependency:copy -Dartifact=org.apache.flink:flink-table-planner_2.12:$*:jar:tests -DoutputDirectory=bin

# Tries submit on a standalone cluster of each target, on loopback.
cluster-test: build
	scripts/cluster-test.sh 1.20
	scripts/cluster-test.sh 2.2
	scripts/cluster-test.sh 2.3

# Has Flink run the plan that fsqlc compiles for each conformance case. `go test` makes the other checks.
conformance:
	go tool flink score --export

# Searches for queries that leave an upsert table other than batch mode would, and writes each to bin/wrong as a test.
SEARCH_SEED ?= 1
SEARCH_QUERIES ?= 100000
search:
	go run ./scripts/randomqueries -search runner -seed $(SEARCH_SEED) -queries $(SEARCH_QUERIES) bin/wrong

search-flink: SEARCH_QUERIES = 3000
search-flink:
	go run ./scripts/randomqueries -search flink -per-case 12 -seed $(SEARCH_SEED) -queries $(SEARCH_QUERIES) bin/wrong

# Has check and Flink's own connectors judge random tables, and fails if they differ on more than 1%.
table-search:
	go run ./scripts/randomtables -seed $(SEARCH_SEED) -tables 1000

FUZZ_TIME ?= 30s
fuzz:
	grep -r --include='*_test.go' -o '^func Fuzz\w*' . | while IFS=': ' read -r file _ name; do \
		go test "$$(dirname "$$file")" -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZ_TIME) || exit 1; done
