"""Debian's prometheus and promtool: from the PATH, or where ./test unpacks them."""

import json
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from harness.page import Sample
from harness.process import PATIENCE, ROOT, Server, fetch, free_port, wait_for


def tool(name: str) -> str | Path:
    return shutil.which(name) or ROOT / "build/tools/usr/bin" / name


def promtool_complaints(page: str) -> str:
    """What `promtool check metrics` says of a page: nothing if it is sound."""
    run = subprocess.run([tool("promtool"), "check", "metrics"], input=page, encoding="utf-8",
                         capture_output=True, timeout=PATIENCE)
    return run.stdout + run.stderr + (f"exit status {run.returncode}" if run.returncode else "")


class Prometheus(Server):
    """Scrapes the given jobs, and keeps its files in `folder`."""

    def __init__(self, folder: Path, *jobs: dict[str, Any], interval: str = "1s",
                 rule_files: Sequence[Path] = (), flags: Sequence[str] = ()) -> None:
        config = folder / "prometheus.yml"
        config.write_text(json.dumps({
            "global": {"scrape_interval": interval, "evaluation_interval": interval},
            "rule_files": [str(file) for file in rule_files], "scrape_configs": jobs}))
        port = free_port()
        super().__init__([tool("prometheus"), f"--config.file={config}", "--log.level=warn",
                          f"--storage.tsdb.path={folder / 'prometheus-data'}",
                          f"--web.listen-address=127.0.0.1:{port}", *flags], port)

    @staticmethod
    def job(port: int, name: str = "pmu", **settings: Any) -> dict[str, Any]:
        """A scrape_config for a loopback port."""
        return {"job_name": name, "static_configs": [{"targets": [f"127.0.0.1:{port}"]}],
                **settings}

    def query(self, expression: str) -> list[Sample]:
        """The instant vector now."""
        return [Sample(row["metric"].pop("__name__", ""), row["metric"], float(row["value"][1]))
                for row in self._api("query", query=expression)["result"]]

    def await_query(self, expression: str, seconds: float = PATIENCE) -> list[Sample]:
        """The first result that is not empty."""
        return wait_for(lambda: self.query(expression), expression, seconds)

    def _api(self, route: str, **parameters: str) -> Any:
        url = f"http://{self.address}/api/v1/{route}?{urlencode(parameters)}"
        return json.loads(fetch(url))["data"]
