"""Which folder may include which."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent

# Each layer, and those that it may use beside the public headers and what these may use in turn.
USES = {
    "src/support": [],
    "src/tensor": ["src/support"],
    "src/ops": ["src/tensor"],
    "src/inputs": ["src/ops"],
    "src/verdict": ["src/ops"],
    "src/worker": ["src/ops"],
    "reference": ["src/ops"],
    "kernels": ["src/worker"],
    "src/oracle": ["src/verdict"],
    "src/diagnosis": ["src/oracle"],
    "src/oracle/sum": ["src/diagnosis", "src/inputs", "reference"],
    "src/oracle/elementwise": ["src/diagnosis", "src/inputs", "reference"],
    "src/oracle/rows": ["src/diagnosis", "src/inputs", "reference"],
    "src/engine": ["src/diagnosis", "src/inputs", "src/worker"],
    "src/report": ["src/verdict"],
    "src/doctor": ["src/engine", "src/report"],
    "fixtures": ["src/engine", "src/report"],
    "suites": ["fixtures"],
    "src/cli": ["suites", "src/doctor"],
}


def sources(*folders):
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in (".h", ".cpp", ".cu")]
    assert paths
    return {str(path.relative_to(ROOT)): path.read_text() for path in paths}


def includes(text):
    return re.findall(r'^#include "(.*\.h)"', text, re.MULTILINE)


def layer_of(path):
    return max((layer for layer in USES if path.startswith(layer + "/")), key=len)


def reach_of(layer):
    return {layer}.union(*map(reach_of, USES[layer]))


def is_deprecated(header):
    return header != "gpuconform/deprecated.h" and "DEPRECATED_HEADER" in (ROOT / "include" / header).read_text()


def may_include(path, header):
    if header.startswith("gpuconform/"):
        return not is_deprecated(header)
    return not path.startswith("include/") and layer_of(header) in reach_of(layer_of(path))


def test_a_file_includes_only_what_its_layer_may_use():
    files = sources("src", "reference", "kernels", "fixtures", "suites")
    assert [(path, each) for path in files for each in includes(files[path]) if not may_include(path, each)] == []


def test_the_interface_includes_nothing_internal():
    files = {path: text for path, text in sources("include").items() if not is_deprecated(path[len("include/") :])}
    assert [(path, each) for path in files for each in includes(files[path]) if not may_include(path, each)] == []


def test_the_engine_and_its_neighbours_ask_for_no_kind_of_op():
    files = sources("src/engine", "src/worker", "src/report", "src/diagnosis")
    assert [path for path, text in files.items() if re.search(r"partOf<(?!Op>)", text)] == []
