"""What scripts/test does with the modules that an earlier run fetched into the build."""

import subprocess
from pathlib import Path

import pytest

SETUP = Path(__file__).parents[2] / "scripts/setup.sh"
MODULES = ("nanobind", "ml_dtypes")


def fetched_before(root, module, source):
    for folder in (module, f"{module}-1.0.dist-info"):
        (root / "build/python" / folder).mkdir(parents=True)
    (root / "build/python" / module / "__init__.py").write_text(source)


def fetch_test_modules(root):
    """Returns what pip was asked for. With -S, Python has no modules but those of the build."""
    script = """
        root=$1
        source "$2"
        python3() { command python3 -S "$@"; }
        pip_fetch() { echo "${2%%=*}"; }
        fetch_test_modules
    """
    command = ["bash", "-euc", script, "bash", root, SETUP]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()


def test_missing_modules_are_fetched(tmp_path):
    assert fetch_test_modules(tmp_path) == list(MODULES)


@pytest.mark.parametrize(("stale", "sound"), [MODULES, MODULES[::-1]])
def test_only_a_module_built_for_another_python_is_replaced(tmp_path, stale, sound):
    fetched_before(tmp_path, stale, "from . import _extension_of_another_python")
    fetched_before(tmp_path, sound, "")

    assert fetch_test_modules(tmp_path) == [stale]
    assert sorted(each.name for each in (tmp_path / "build/python").iterdir()) == [sound, f"{sound}-1.0.dist-info"]
