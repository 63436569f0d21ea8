"""A workload's queries, and its tables in each form that they are read from."""
from __future__ import annotations

import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness.engines import PROJECT, Flink, Fsqlc, Job, cached, ctas

BLACKHOLE = "'connector' = 'blackhole'"
PRINT = "'connector' = 'print'"
FILE_OPTIONS = re.compile(r"'connector' = 'filesystem', 'path' = '(\w+)', 'format' = '([\w-]+)'")

# Gives a table's options, from the name of its folder and its format.
Source = Callable[[str, str], str]


def file_options(path: Path | str, format_name: str) -> str:
    return f"'connector' = 'filesystem', 'path' = '{path}', 'format' = '{format_name}'"


def statements(sql: str) -> list[str]:
    return [statement.strip() for statement in re.sub(r"(?m)^--.*", "", sql).split(";") if statement.strip()]


def reading(source: Source, setup: list[str]) -> list[str]:
    return [FILE_OPTIONS.sub(lambda options: source(*options.groups()), statement) for statement in setup]


@dataclass(frozen=True)
class Query:
    name: str
    setup: list[str]
    text: str
    columns: str
    has_ties: bool
    sink_format: str
    sink_connector: str
    can_mini_batch: bool

    def timed_sink(self, folder: str) -> str:
        return file_options(folder, self.sink_format) if self.sink_format else f"'connector' = '{self.sink_connector}'"

    def job(self, source: Source, parallelism: int, sink: str = BLACKHOLE, key: str = "") -> Job:
        columns = f"{self.columns}, PRIMARY KEY ({key}) NOT ENFORCED" if key else self.columns
        return Job([*reading(source, self.setup), f"CREATE TABLE output ({columns}) WITH ({sink})", f"INSERT INTO output {self.text}"],
                   {"parallelism.default": str(parallelism)})


class Workload:
    def __init__(self, name: str, title: str, events: int, tables_of: Workload | None = None, own_code: str = "") -> None:
        """Own code is a folder with a Go command in place of fsqlc, and Java classes for Flink."""
        self.own_code = own_code
        self.name, self.title, self.events, self.data = name, title, events, tables_of.name if tables_of else name
        head, *parts = re.split(r"(?m)^-- case: (\S+)(.*)", Path(__file__).with_name(f"{name}.sql").read_text(encoding="utf-8"))
        self.setup = tables_of.setup if tables_of else statements(head)
        self.cases = {case: (flags.split(), statements(sql)) for case, flags, sql in zip(parts[::3], parts[1::3], parts[2::3])}

    def query(self, name: str, flink: Flink) -> Query:
        """Flink's plan gives the columns of the sink, and shows whether mini-batch could help."""
        flags, (*own, text) = self.cases[name]
        valued = dict(flag.split("=") for flag in flags if "=" in flag)
        planned = flink.ask(Job([*self.setup, *own, text]), plan_only=True)
        return Query(name, self.setup + own, text, columns=re.search(r"\((.*)\) WITH", planned["sink"])[1], has_ties="ties" in flags,
                     sink_format=valued.get("sink", ""), sink_connector=valued.get("into", "blackhole"),
                     can_mini_batch=bool(re.search(r"(GroupAggregate|Rank|Deduplicate)\(", planned["explain"])))

    def folder(self, events: int, files: int) -> Path:
        return cached(f"{self.data}-tables-{events}-{files}", lambda into: subprocess.run(
            ["go", "run", "./bench/streaming/generate", f"-workload={self.data}", f"-events={events}", f"-files={files}", f"-out={into}"],
            cwd=PROJECT, check=True))

    def files(self, events: int, files: int) -> Source:
        folder = self.folder(events, files)
        return lambda table, format_name: file_options(folder / table, format_name)

    def parquet(self, fsqlc: Fsqlc, events: int, files: int) -> Source:
        """Nexmark's events."""
        def convert(into: Path) -> None:
            # One file becomes one file, so that each reader still meets its events in the order of time.
            sink = file_options(into, "parquet") + ", 'sink.rolling-policy.file-size' = '1 tb'"
            for file in (self.folder(events, files) / "events").iterdir():
                fsqlc.run(Job([*reading(lambda *_: file_options(file, "json"), self.setup),
                               ctas("SELECT event_type, person, auction, bid FROM auction_events", sink)]))

        folder = cached(f"{self.name}-{events}-{files}-parquet", convert)
        return lambda *_: file_options(folder, "parquet")


SHOP = Workload("shop", "Everyday jobs", 2_000_000)
EXTENDED = Workload("extended", "Functions and connectors of one's own", 2_000_000, tables_of=SHOP, own_code="./bench/streaming/extended")
WORKLOADS = {w.name: w for w in (Workload("nexmark", "Nexmark from JSON", 5_000_000), SHOP, EXTENDED,
                                 Workload("wide", "Other operators, functions and formats", 2_000_000, tables_of=SHOP))}
