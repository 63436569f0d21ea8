"""Fetches every row of a query through fsqlc's gateway."""
from __future__ import annotations

import json
import re
import subprocess
import time
from http.client import HTTPConnection
from pathlib import Path

from harness.engines import Fsqlc, JobFailed
from streaming.stores import Store
from streaming.workload import file_options

NEXT_PAGE = re.compile(rb'"nextResultUri":\s*"([^"]+)"')


def fetch_all(fsqlc: Fsqlc, sales: Path) -> None:
    with subprocess.Popen([fsqlc.program, "gateway", "--listen", "127.0.0.1:0", "--root", sales], stderr=subprocess.PIPE, text=True) as server:
        try:
            connection = HTTPConnection(re.search(r"127\.0\.0\.1:\d+", server.stderr.readline())[0])
            session = "/v2/sessions/" + json.loads(call(connection, "/v2/sessions", {}))["sessionHandle"]
            run(connection, session, Store(file_options(sales, "csv")).table("sales"))
            start = time.perf_counter()
            rows = run(connection, session, "SELECT * FROM sales")
            seconds = time.perf_counter() - start
        finally:
            server.terminate()
    print(f"\nThe gateway hands over {rows:,} rows in {seconds:.2f} s.")


def run(connection: HTTPConnection, session: str, statement: str) -> int:
    """Counts the rows of a statement without parsing them, so that the client takes little of the time."""
    operation = json.loads(call(connection, f"{session}/statements", {"statement": statement}))["operationHandle"]
    rows, path = 0, f"{session}/operations/{operation}/result/0"
    while True:
        page = call(connection, path)
        rows += page.count(b'"kind":')
        if not (following := NEXT_PAGE.search(page)):
            return rows
        path = following[1].decode()


def call(connection: HTTPConnection, path: str, body: dict | None = None) -> bytes:
    connection.request("GET" if body is None else "POST", path, body is not None and json.dumps(body) or None, {"Content-Type": "application/json"})
    response = connection.getresponse()
    content = response.read()
    if response.status != 200:
        raise JobFailed(f"the gateway: {content.decode()}")
    return content
