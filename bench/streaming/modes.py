"""The comparisons. Each prints one table."""
from __future__ import annotations

import argparse
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from harness.engines import Flink, Fsqlc, Job, JobFailed, Timing, seconds_to_write
from harness.report import Table, chart
from streaming import broker, gateway, stores
from streaming.workload import PRINT, Query, Source, Workload

MINI_BATCH = {"table.exec.mini-batch.enabled": "true", "table.exec.mini-batch.allow-latency": "2 s",
              "table.exec.mini-batch.size": "50000"}
# Both engines take "rocksdb", and get the same memory for it.
ON_DISK = {"state.backend.type": "rocksdb", "state.backend.disk.memory": "512 mb", "taskmanager.memory.managed.size": "512 mb"}
BATCH = {"execution.runtime-mode": "batch", "taskmanager.memory.managed.size": "4 gb"}
BOUNDED_STATE = "q0 q1 q2 q5 q8 q11 q14 q21 q22"
CHECKED_EVENTS = 200_000
CHANGE = re.compile(r"(?:\d+> )?([+-])[IUD](\[.*\])")

# Gives the tables' source for a number of events and of files.
Inputs = Callable[[int, int], Source]


def final_table(printed: str) -> Counter[str]:
    """The rows that are left once a print sink's changes have been applied."""
    rows: Counter[str] = Counter()
    for line in printed.splitlines():
        if not (change := CHANGE.fullmatch(line)):
            raise JobFailed(f"a print sink wrote {line!r}")
        rows[change[2]] += 1 if change[1] == "+" else -1
    return rows


def checkpointing(run: Callable[[Job], Timing], job: Job) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        return run(job.with_settings({"execution.checkpointing.interval": "1 s", "execution.checkpointing.dir": f"file://{folder}"}))


class Modes:
    NAMES = ("check", "files", "batch", "parquet", "kafka", "disk", "cores", "tenfold", "checkpoints", "restore", "stores", "gateway")
    ONLY_FOR = {"parquet": "nexmark", "kafka": "nexmark", "stores": "wide", "gateway": "wide"}

    def __init__(self, args: argparse.Namespace, workload: Workload, fsqlc: Fsqlc, flink: Flink) -> None:
        self.args, self.workload, self.fsqlc, self.flink = args, workload, fsqlc, flink
        self.source = workload.files

    def queries(self, usual: str = "", inputs: Inputs | None = None, settings: dict[str, str] | None = None) -> Iterator[Query]:
        """Yields each query once its rows are checked. Usual names those of Nexmark that a mode runs by default."""
        wanted = self.args.queries or (usual.split() if self.workload.name == "nexmark" else [])
        for name in wanted or self.workload.cases:
            query = self.workload.query(name, self.flink)
            self.check_rows(query, inputs or self.source, settings or {})
            yield query

    def check_rows(self, query: Query, inputs: Inputs, settings: dict[str, str]) -> None:
        def table(engine: Fsqlc | Flink, parallelism: int) -> Counter[str]:
            source = inputs(min(self.args.events, CHECKED_EVENTS), parallelism)
            return final_table(engine.run(query.job(source, parallelism, PRINT).with_settings(settings)).printed)

        theirs = table(self.flink, 1)
        for parallelism in (1, 2):
            ours = table(self.fsqlc, parallelism)
            if ours.total() != theirs.total() if query.has_ties and parallelism > 1 else ours != theirs:
                raise JobFailed(f"{query.name}: at parallelism {parallelism} the table is not Flink's, "
                                f"in rows such as {[*(ours - theirs), *(theirs - ours)][:2]}")

    def best(self, run: Callable[..., Timing], *arguments: object) -> Timing:
        return min(run(*arguments) for _ in range(self.args.runs))

    def best_in_turns(self, *runs: Callable[[], Timing]) -> list[Timing]:
        """Takes turns, so that a machine whose speed drifts slows all alike."""
        return [min(timings) for timings in zip(*([run() for run in runs] for _ in range(self.args.runs)))]

    def race(self, title: str, inputs: Inputs, settings: dict[str, str], usual: str = "") -> dict[str, float]:
        def run(engine: Fsqlc | Flink, query: Query, more: dict[str, str]) -> Timing:
            with tempfile.TemporaryDirectory() as folder:
                job = query.job(inputs(self.args.events, self.args.parallelism), self.args.parallelism, query.timed_sink(folder))
                return engine.run(job.with_settings(settings | more))

        table = Table(title, "Flink s", "fsqlc s", "fsqlc MiB", "Flink / fsqlc")
        for query in self.queries(usual, inputs, settings):
            theirs = min(self.best(run, self.flink, query, more) for more in ([{}, MINI_BATCH] if query.can_mini_batch and settings != BATCH else [{}]))
            ours = self.best(run, self.fsqlc, query, {})
            table.add(query.name, theirs.seconds, ours.seconds, ours.peak_mib, ratio=theirs.seconds / ours.seconds)
        table.close()
        return table.ratios

    def check(self) -> None:
        """Only the check of rows, which every mode makes before it times a query."""
        print(f"\nBoth engines leave the same table for each of {len(list(self.queries()))} queries.")

    def files(self) -> None:
        """Both engines, from the generated files."""
        ratios = self.race(self.workload.title, self.source, {})
        if self.args.chart:
            title = f"{self.workload.title}: how many times faster fsqlc is than Flink"
            self.args.chart.write_text(chart(title, ratios), encoding="utf-8")

    def batch(self) -> None:
        """The same in batch mode, for --queries that read no changelog."""
        self.race("In batch mode", self.source, BATCH)

    def parquet(self) -> None:
        """The same from Parquet files."""
        self.race("From Parquet", partial(self.workload.parquet, self.fsqlc), {})

    def disk(self) -> None:
        """State on disk against state in RocksDB."""
        self.race("State on disk against RocksDB", self.source, ON_DISK, "q4 q9 q18 q19 q20")

    def kafka(self) -> None:
        """From Kafka to Kafka, exactly once, with a checkpoint every second."""
        def run(engine: Fsqlc | Flink, query: Query, events: str) -> Timing:
            with broker.topic(self.args.parallelism) as output:
                return checkpointing(engine.run, broker.job(query, events, output, self.args.parallelism))

        with broker.events_topic(self.workload.folder(self.args.events, self.args.parallelism) / "events") as events:
            table = Table("Kafka to Kafka, exactly once", "Flink s", "fsqlc s", "Flink CPU s", "fsqlc CPU s", "CPU, Flink / fsqlc")
            for query in self.queries("q1 q3 q5 q17"):
                theirs, ours = (self.best(run, engine, query, events) for engine in (self.flink, self.fsqlc))
                table.add(query.name, theirs.seconds, ours.seconds, theirs.cpu_seconds, ours.cpu_seconds,
                          ratio=theirs.cpu_seconds / ours.cpu_seconds)
            table.close()

    def cores(self) -> None:
        """fsqlc held to one core, against two."""
        table = Table("One core against two", "one core s", "two cores s", "speed-up")
        for query in self.queries():
            one, two = self.best_in_turns(*(partial(self.fsqlc.run, query.job(self.source(self.args.events, n), n), n) for n in (1, 2)))
            table.add(query.name, one.seconds, two.seconds, ratio=one.seconds / two.seconds)
        table.close()

    def tenfold(self) -> None:
        """fsqlc on ten times the events, for the queries whose state is bounded."""
        table, n = Table("Ten times the events", "s", "MiB", "tenfold s", "tenfold MiB", "time per event"), self.args.parallelism
        for query in self.queries(BOUNDED_STATE):
            few, many = (self.best(self.fsqlc.run, query.job(self.source(times * self.args.events, n), n)) for times in (1, 10))
            table.add(query.name, few.seconds, few.peak_mib, many.seconds, many.peak_mib, ratio=many.seconds / few.seconds / 10)
        table.close()

    def checkpoints(self) -> None:
        """fsqlc with a checkpoint every second, against none."""
        table = Table("A checkpoint every second", "none s", "none MiB", "with checkpoints s", "with checkpoints MiB",
                      "written MiB", "writing that alone s", "time")
        for query in self.queries("q5 q17"):
            job = query.job(self.source(self.args.events, self.args.parallelism), self.args.parallelism)
            frequent = job.with_settings({"execution.checkpointing.interval": "1 s"})
            plain, kept = self.best_in_turns(partial(self.fsqlc.run, job), partial(self.fsqlc.run_with_checkpoints, frequent))
            table.add(query.name, plain.seconds, plain.peak_mib, kept.seconds, kept.peak_mib, kept.written_mib,
                      seconds_to_write(kept.written_mib), ratio=kept.seconds / plain.seconds)
        table.close()

    def restore(self) -> None:
        """Both engines stopped halfway with a savepoint, and resumed."""
        table = Table("Stopping and resuming", "Flink until stopped s", "Flink resumed s", "fsqlc until stopped s", "fsqlc resumed s",
                      "Flink / fsqlc, both together")
        for query in self.queries("q4 q9 q18"):
            job = query.job(self.source(self.args.events, self.args.parallelism), self.args.parallelism)
            whole = self.best(self.fsqlc.run_with_checkpoints, job)
            with tempfile.TemporaryDirectory() as folder:
                first, second = (self.fsqlc.run(job, flags=("--checkpoint-dir", folder), stop_after=s) for s in (whole.seconds / 2, 0))
            theirs = self.flink.stop_and_resume(job, self.args.events // 2)
            table.add(query.name, *theirs, first.seconds, second.seconds, ratio=sum(theirs) / (first.seconds + second.seconds))
        table.close()

    def stores(self) -> None:
        """Both engines into and out of Avro, Parquet, gzip, partitions, PostgreSQL and Kafka."""
        sales = self.workload.folder(self.args.events, self.args.parallelism) / "sales"
        stores.Race(self.fsqlc, self.flink, sales, self.args.parallelism, self.args.runs).all()

    def gateway(self) -> None:
        """fsqlc handing rows to a client of its gateway."""
        gateway.fetch_all(self.fsqlc, self.workload.folder(self.args.events, self.args.parallelism) / "sales")
