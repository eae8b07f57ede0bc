"""ctest gives the program's path in GPUCONFORM, and puts the Python package in PYTHONPATH."""

import os
import shlex
import sys
from importlib.metadata import entry_points
from pathlib import Path

import pytest
from pages import ROOT

PROGRAMS = Path(os.environ.get("GPUCONFORM", ROOT / "build/bin/gpuconform")).absolute().parent
PYTHONPATH = [Path(each).absolute() for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each]


@pytest.fixture(autouse=True)
def _readers_shell(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """A folder that has only the checkout's examples and tests, with gpuconform, python3 and pytest at hand."""
    folder, tools = tmp_path / "folder", tmp_path / "tools"
    folder.mkdir()
    tools.mkdir()
    for name in ("examples", "tests"):
        (folder / name).symlink_to(ROOT.absolute() / name)
    # Only an installed package has the entry point by which pytest finds the plugin.
    plugin = "" if entry_points(group="pytest11", name="gpuconform") else "-p gpuconform.pytest_plugin"
    for name, arguments in {"python3": "", "pytest": f"-m pytest {plugin}"}.items():
        (tools / name).write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -B {arguments} "$@"\n')
        (tools / name).chmod(0o755)

    monkeypatch.chdir(folder)
    for name in list(os.environ):
        if name.startswith(("GPUCONFORM_", "GTEST_", "CTEST_RESOURCE_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", f"{tools}{os.pathsep}{PROGRAMS}", prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, [*PYTHONPATH, ROOT.absolute() / "build/python"])))
