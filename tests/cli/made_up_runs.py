"""Made-up records, for what no worker on a host does: GPUs, traces, and runs that were cut short."""

import json
from pathlib import Path
from typing import Any

Record = dict[str, Any]


def verdict(**fields: Any) -> Record:
    usual = {"op": "gemm", "precision": "float", "subject": "mine", "case": "gemm float m=4 n=4 k=4", "status": "pass"}
    return {"record": "verdict", "gpu": True, **usual, **fields}


def failure(**fields: Any) -> Record:
    return verdict(**{"status": "fail", "reason": "it is wrong", "rerun": "gpuconform --subject mine", **fields})


def kernels(*names: str) -> list[Record]:
    return [{"name": name, "launches": 2, "seconds": 3e-6} for name in names]


def write_run(folder: str, *verdicts: Record, exit_status: int | None = 0, **header: Any) -> str:
    """Without an exit status, the run was cut short."""
    lines = [{"record": "header", "version": 1, "seed": 1, "devices": [{"name": "Paper GPU"}], **header}, *verdicts]
    if exit_status is not None:
        lines.append({"record": "end", "verdicts": len(verdicts), "exit_status": exit_status})
    Path(folder).mkdir(parents=True)
    Path(folder, "results.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return folder
