"""Runs one job on fsqlc or on Flink, and times it."""
from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "fsqlc" / "bench"
FLINK_TIMEOUT_NS = 3600 * 10**9


class JobFailed(Exception):
    pass


@dataclass(frozen=True)
class Job:
    """Statements of which the last starts the job."""
    statements: list[str]
    settings: dict[str, str] = field(default_factory=dict)

    def with_settings(self, settings: dict[str, str]) -> Job:
        return Job(self.statements, self.settings | settings)


@dataclass(frozen=True, order=True)
class Timing:
    seconds: float
    cpu_seconds: float
    peak_mib: int = 0
    printed: str = ""
    written_mib: int = 0


def ctas(query: str, options: str, table: str = "output") -> str:
    return f"CREATE TABLE {table} WITH ({options}) AS {query}"


class Fsqlc:
    """Times the whole process, from its start to its exit."""

    def __init__(self, program: str | None, package: str = "") -> None:
        package = package or "./cmd/fsqlc"
        self.program = Path(program).resolve() if program else CACHE / Path(package).name
        if not program:
            subprocess.run(["go", "build", "-o", self.program, package], cwd=PROJECT, check=True,
                           env=os.environ | {"CGO_ENABLED": "0"})

    def run_with_checkpoints(self, job: Job) -> Timing:
        """A job that writes nothing outside the process keeps checkpoints only if the flag asks for them."""
        return self.run(job, flags=("--checkpoint-dir", "checkpoints"))

    def run(self, job: Job, cores: int | None = None, flags: tuple[str, ...] = (), stop_after: float = 0) -> Timing:
        settings = [f"SET '{key}' = '{value}'" for key, value in job.settings.items()]
        pinned = ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))] if cores else []
        stopped = ["timeout", "--foreground", "--preserve-status", str(stop_after)] if stop_after else []
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "job.sql").write_text("".join(f"{s};\n" for s in settings + job.statements), encoding="utf-8")
            start = time.perf_counter()
            # GNU time gives the child's own peak memory; wait4 would count this process's too.
            ran = subprocess.run([*pinned, "time", "-f", "%U %S %M %O", *stopped, self.program, "run", "--quiet", *flags, "job.sql"],
                                 cwd=folder, capture_output=True, encoding="utf-8", env=os.environ | {"TZ": "UTC"})
            seconds = time.perf_counter() - start
        if ran.returncode:
            raise JobFailed(f"fsqlc: {ran.stderr.strip()}")
        user, system, peak_kib, sectors = ran.stderr.split()[-4:]
        return Timing(seconds, float(user) + float(system), int(peak_kib) // 1024, ran.stdout, int(sectors) // 2048)


class Flink:
    """Times the job alone, without planning, on a JVM that stays warm. It starts with the first job."""

    def __init__(self, heap: str, java: str = "") -> None:
        self.heap, self.java = heap, java
        self.process: subprocess.Popen[str] | None = None

    def __enter__(self) -> Flink:
        return self

    def __exit__(self, *_: object) -> None:
        if self.process:
            self.process.communicate()

    def run(self, job: Job) -> Timing:
        answer = self.ask(job)
        return Timing(answer["wall_ns"] / 1e9, answer.get("cpu_ns", 0) / 1e9, printed=answer.get("printed", ""))

    def stop_and_resume(self, job: Job, after_rows: int) -> tuple[float, float]:
        """The seconds up to a savepoint in the backend's own format, and from there to the end."""
        with tempfile.TemporaryDirectory() as folder:
            job = job.with_settings({"execution.checkpointing.dir": f"file://{folder}"})
            first = self.ask(job, stop={"after_rows": after_rows, "folder": folder, "native": True})
            return first["wall_ns"] / 1e9, self.ask(job, restore=first["savepoint"])["wall_ns"] / 1e9

    def ask(self, job: Job, **options: object) -> dict:
        self.process = self.process or subprocess.Popen(
            ["go", "tool", "flink", "serve", "--heap", self.heap, "--java", self.java, "--with", "kafka,parquet,avro,jdbc"],
            cwd=PROJECT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
        request = {"settings": {"pipeline.object-reuse": "true"} | job.settings, "statements": job.statements,
                   "timeout_ns": FLINK_TIMEOUT_NS, **options}
        print(json.dumps(request), file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline() or '{"fails": "the JVM ended"}')
        if causes := answer.get("rejected") or answer.get("fails"):
            raise JobFailed(f"Flink: {causes}")
        return answer


def cached(name: str, fill: Callable[[Path], object]) -> Path:
    """A folder in the cache, which fill writes the first time that it is wanted."""
    folder, partial = CACHE / name, CACHE / f"{name}.partial"
    if not folder.exists():
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        fill(partial)
        partial.rename(folder)
    return folder


def seconds_to_write(mib: int) -> float:
    """How long the disk takes for so much, written in one go and synced."""
    block = os.urandom(1 << 20)
    with tempfile.TemporaryFile(buffering=0) as file:
        start = time.perf_counter()
        for _ in range(mib):
            file.write(block)
        os.fsync(file.fileno())
        return time.perf_counter() - start
