"""Copies the shop's sales into and out of each format and server, on both engines."""
from __future__ import annotations

import gzip
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness.engines import PROJECT, Flink, Fsqlc, Job, JobFailed, Timing
from harness.report import Table
from streaming import broker
from streaming.workload import BLACKHOLE, PRINT, file_options

COLUMNS = "id BIGINT, visitor INT, sku STRING, quantity INT, price DECIMAL(10, 2), discount DOUBLE, remark STRING, ts TIMESTAMP(3)"
DATABASE = "127.0.0.1:15432/fsqlc"
CHECKSUM = "COUNT(*), SUM(id * quantity), SUM(price), SUM(CHAR_LENGTH(remark || sku)), MAX(ts)"


@dataclass(frozen=True)
class Store:
    """The options of a table, and what its definition has after the columns and after their bracket."""
    options: str
    key: str = ""
    partitions: str = ""

    def table(self, name: str) -> str:
        return f"CREATE TABLE {name} ({COLUMNS}{self.key}) {self.partitions} WITH ({self.options})"


@contextmanager
def files(format_name: str, partitions: str = "") -> Iterator[Store]:
    with tempfile.TemporaryDirectory() as folder:
        yield Store(file_options(folder, format_name), partitions=partitions)


@contextmanager
def postgres() -> Iterator[Store]:
    columns = COLUMNS.replace("STRING", "TEXT").replace("DOUBLE", "FLOAT8")
    psql = ["psql", f"postgres://fsqlc:fsqlc@{DATABASE}", "--quiet", "--command"]
    subprocess.run([*psql, f"CREATE TABLE bench_sales ({columns}, PRIMARY KEY (id))"], check=True)
    try:
        yield Store(f"'connector' = 'jdbc', 'url' = 'jdbc:postgresql://{DATABASE}', 'table-name' = 'bench_sales', "
                    "'username' = 'fsqlc', 'password' = 'fsqlc'", key=", PRIMARY KEY (id) NOT ENFORCED")
    finally:
        subprocess.run([*psql, "DROP TABLE bench_sales"], check=True)


@contextmanager
def kafka() -> Iterator[Store]:
    with broker.topic(2) as name:
        yield Store(f"'connector' = 'kafka', 'topic' = '{name}', 'properties.bootstrap.servers' = '{broker.ADDRESS}', 'format' = 'avro', "
                    "'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset'")


STORES: dict[str, Callable[[], AbstractContextManager[Store]]] = {
    "Avro files": partial(files, "avro"),
    "Parquet files": partial(files, "parquet"),
    "partitioned JSON": partial(files, "json", "PARTITIONED BY (quantity)"),
    "PostgreSQL": postgres,
    "Kafka with Avro": kafka,
}


class Race:
    def __init__(self, fsqlc: Fsqlc, flink: Flink, sales: Path, parallelism: int, runs: int) -> None:
        self.fsqlc, self.flink, self.folder, self.runs = fsqlc, flink, sales, runs
        self.sales, self.settings = Store(file_options(sales, "csv")), {"parallelism.default": str(parallelism)}
        self.table = Table("Formats and servers", "Flink s", "fsqlc s", "fsqlc MiB", "Flink / fsqlc")

    def all(self) -> None:
        subprocess.run([PROJECT / "scripts/services.sh", "start", "kafka", "postgres"], check=True)
        for name, new_store in STORES.items():
            self.add(f"to {name}", partial(self.write, new_store))
            with new_store() as store:
                self.fsqlc.run(self.copy(self.sales, store))
                self.read(f"from {name}", store)
                if store.key:
                    self.add(f"lookups in {name}", partial(self.look_up, store))
            if store.key:
                self.add(f"updates in {name}", partial(self.write, partial(self.filled, new_store)))
        with tempfile.TemporaryDirectory() as folder:
            for file in self.folder.iterdir():
                Path(folder, f"{file.name}.gz").write_bytes(gzip.compress(file.read_bytes(), compresslevel=1))
            self.read("from gzip CSV", Store(file_options(folder, "csv")))
        self.table.close()

    def add(self, name: str, run: Callable[[Fsqlc | Flink], Timing]) -> None:
        theirs, ours = (min(run(engine) for _ in range(self.runs)) for engine in (self.flink, self.fsqlc))
        self.table.add(name, theirs.seconds, ours.seconds, ours.peak_mib, ratio=theirs.seconds / ours.seconds)

    def copy(self, source: Store, sink: Store) -> Job:
        return Job([source.table("input"), sink.table("output"), "INSERT INTO output SELECT * FROM input"], self.settings)

    def write(self, new_store: Callable[[], AbstractContextManager[Store]], engine: Fsqlc | Flink) -> Timing:
        with new_store() as store:
            timing = engine.run(self.copy(self.sales, store))
            self.check(self.fsqlc, store)
        return timing

    @contextmanager
    def filled(self, new_store: Callable[[], AbstractContextManager[Store]]) -> Iterator[Store]:
        with new_store() as store:
            self.fsqlc.run(self.copy(self.sales, store))
            yield store

    def read(self, name: str, store: Store) -> None:
        for engine in (self.flink, self.fsqlc):
            self.check(engine, store)
        self.add(name, lambda engine: engine.run(self.copy(store, Store(BLACKHOLE))))

    def look_up(self, store: Store, engine: Fsqlc | Flink) -> Timing:
        found = "(SELECT k.* FROM (SELECT id, PROCTIME() AS pt FROM input) i JOIN keyed FOR SYSTEM_TIME AS OF i.pt k ON k.id = i.id)"
        return self.check(engine, self.sales, store.table("keyed"), rows=found)

    def check(self, engine: Fsqlc | Flink, store: Store, *more: str, rows: str = "input") -> Timing:
        """Fails unless an engine finds the sales in a store."""
        def checksum(engine: Fsqlc | Flink, *statements: str, rows: str) -> Timing:
            sink = f"CREATE TABLE output (n BIGINT, ids BIGINT, total DECIMAL(38, 2), text INT, ts TIMESTAMP(3)) WITH ({PRINT})"
            job = Job([*statements, sink, f"INSERT INTO output SELECT {CHECKSUM} FROM {rows}"], self.settings)
            return engine.run(job.with_settings({"execution.runtime-mode": "batch"}))

        got, want = checksum(engine, store.table("input"), *more, rows=rows), checksum(self.fsqlc, self.sales.table("input"), rows="input")
        if got.printed.partition("[")[2] != want.printed.partition("[")[2]:
            raise JobFailed(f"{store.options} holds {got.printed}, and not {want.printed}")
        return got
