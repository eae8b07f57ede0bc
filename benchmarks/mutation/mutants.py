"""Makes the mutants of a kernel with universalmutator, and builds them all into one library."""

import contextlib
import hashlib
import io
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from universalmutator import mutator

FOLDER = Path(__file__).parent
RULES = ["universal.rules", "c_like.rules", str(FOLDER / "kernels.rules")]
# A mutant with undefined behaviour should do what its text says, and the same on every run.
FLAGS = ["-std=c++20", "-fPIC", "-w", "-fwrapv", "-fno-strict-aliasing", "-fno-aggressive-loop-optimizations"]
FLAGS += ["-ffp-contract=off", "-fstack-protector-strong", f"-I{FOLDER / 'kernels'}"]
SETS = 4


@dataclass(frozen=True)
class Mutant:
    kernel: str
    line: int
    before: str
    after: str
    function: str  # the whole step, as changed

    @property
    def name(self) -> str:
        return "m" + hashlib.sha256(f"{self.kernel} {self.line} {self.after}".encode()).hexdigest()[:12]

    @property
    def set(self) -> int:
        return int(self.name[1:], 16) % SETS


def source_of(kernel: str) -> str:
    return (FOLDER / "kernels" / f"{kernel}.h").read_text()


def steps_in(lines: list[str]) -> list[tuple[int, int, int]]:
    """Where each virtual function starts, where its body starts, and where it ends."""
    steps = []
    for start in (number for number, line in enumerate(lines) if line.startswith("  virtual ")):
        body = next(number for number in range(start, len(lines)) if lines[number].endswith("{\n")) + 1
        steps.append((start, body, lines.index("  }\n", body)))
    return steps


def keeps_its_brackets(before: str, after: str) -> bool:
    """Otherwise its errors would spread to the mutants after it."""
    code = re.sub(r"/\*.*?\*/", "", after)
    same = (code.count(a) - code.count(b) == before.count(a) - before.count(b) for a, b in ("{}", "()", "[]"))
    return all(same) and "/*" not in code and "//" not in code


def mutants_of(kernel: str) -> list[Mutant]:
    # universalmutator takes "{-" for the start of a comment, in any language.
    lines = source_of(kernel).replace("{-", "{ -").splitlines(keepends=True)
    with contextlib.redirect_stdout(io.StringIO()):
        changes = mutator.mutants_regexp(lines, ruleFiles=RULES, ignorePatterns=[])
    found = {}
    for start, body, end in steps_in(lines):
        for number, after, *_ in changes:
            before = lines[number - 1]
            if body < number <= end and after.split() != before.split() and keeps_its_brackets(before, after):
                function = "".join([*lines[start : number - 1], after, *lines[number : end + 1]])
                mutant = Mutant(kernel, number, before.strip(), " ".join(after.split()), function)
                found[mutant.name] = mutant
    for start, body, end in steps_in(lines):
        if not any(body < each.line <= end for each in found.values()):
            raise RuntimeError(f"{kernel}.h:{start + 1}: the step has no mutant")
    return list(found.values())


def library_source(kernel: str, mutants: list[Mutant]) -> str:
    (base,) = re.findall(r"struct (\w+) : Kernel<", source_of(kernel))
    parts = [f'#include "{kernel}.h"\nnamespace gpuconform::mutation {{\n']
    for each in mutants:
        parts.append(f'#line 1 "{each.name}"\nnamespace {{ struct Of_{each.name} : {base} {{\n{each.function}}}; }}\n')
        parts.append(f'extern "C" Kernel<{base}::Call>* {each.name}() {{ return new Of_{each.name}; }}\n')
    return "".join([*parts, "}\n"])


def build(kernel: str, mutants: list[Mutant], library: Path) -> list[Mutant]:
    """Returns those that compile. Each is a function of the library, of its own name, that makes its kernel."""
    compiler = [os.environ.get("CXX", "c++"), *FLAGS, "-x", "c++", "-"]
    while True:
        checked = subprocess.run(
            [*compiler, "-fsyntax-only"], input=library_source(kernel, mutants), capture_output=True, text=True
        )
        refused = set(
            re.findall(r"^(m[0-9a-f]{12}):\d+:\d+: +(?:error|required from here)", checked.stderr, re.MULTILINE)
        )
        if not refused:
            break
        mutants = [each for each in mutants if each.name not in refused]
    command = [*compiler, "-O2", "-shared", "-o", str(library)]
    subprocess.run(command, input=library_source(kernel, mutants), text=True, check=True)
    return mutants
