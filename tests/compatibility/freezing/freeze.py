"""Fills a release's folder with what that release offers and writes: freeze.py CHECKOUT FOLDER

CHECKOUT holds the release, built with CUDA in build/. FOLDER holds runs.txt and the files that it names.
"""

import hashlib
import lzma
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from program import HOST_SUBJECTS, TIERS, Program, runs_of, write_script

HERE = Path(__file__).parent.resolve()
COPIES = {
    "examples": "examples",
    "python/gpuconform": "python/gpuconform",
    "tests/package/matchers_test.cpp": "matchers_test.cpp",
    "tolerances.yaml": "settings/tolerances.yaml",
    "known-faults.yaml": "settings/known-faults.yaml",
}
UNUSED = ("CMakeLists.txt", "github-actions", "cupy.py", "jax.py", "torch.py")


def write_lines(path: Path, lines: list[str]) -> None:
    text = "".join(line + "\n" for line in lines).encode()
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(lzma.compress(text, preset=9 | lzma.PRESET_EXTREME) if path.suffix == ".xz" else text)


def copy_sources(checkout: Path, release: Path) -> None:
    for source, target in COPIES.items():
        listed = subprocess.check_output(["git", "ls-files", source], cwd=checkout, text=True).splitlines()
        for file in map(Path, listed):
            within = file.relative_to(source)
            if not within.parts or within.parts[0] not in UNUSED:
                (release / target / within).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(checkout / file, release / target / within)


def headers_that_compile(prefix: Path) -> list[str]:
    cuda = Path(shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc").resolve().parents[1]
    folders = [prefix / "include", cuda / "include", cuda / "extras/CUPTI/include"]
    command = ["c++", "-std=c++20", "-fsyntax-only", *(f"-I{folder}" for folder in folders), "-xc++", "-"]

    def compiles(header: str) -> bool:
        return subprocess.run(command, input=f"#include <{header}>\n", text=True).returncode == 0

    headers = sorted(str(path.relative_to(folders[0])) for path in folders[0].rglob("*.h"))
    headers = [header for header in headers if "/internal/" not in header]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return [header for header, is_sound in zip(headers, pool.map(compiles, headers), strict=True) if is_sound]


def build_paper_worker(prefix: Path) -> Path:
    worker = prefix / "paper_worker"
    libraries = [f"-L{prefix}/lib", "-lgpuconform_worker", "-lgpuconform_ops", "-lfmt", "-fopenmp"]
    source = HERE / "paper_worker.cpp"
    subprocess.run(["c++", "-std=c++20", f"-I{prefix}/include", source, *libraries, "-o", worker], check=True)
    return worker


def record_runs(program: Program, prefix: Path, release: Path) -> None:
    workers = {"paper-worker": build_paper_worker(prefix), "host-worker": program.folder / "gpuconform-host-worker"}
    for name, line in runs_of(release).items():
        exchange = prefix / f"{name}.jsonl"
        for alias, worker in workers.items():
            write_script(prefix / alias, [sys.executable, "-B", HERE / "record.py", exchange, worker])
        done = program.run(f"{line} --report records/{name}", release, prefix)
        assert done.returncode in (0, 1), f"{name}: {done.stdout}{done.stderr}"
        write_lines(release / f"exchanges/{name}.jsonl.xz", list(dict.fromkeys(exchange.read_text().splitlines())))
    program.output("gpuconform report records/shard-0 records/shard-1 --out records/merged", release)
    program.output("gpuconform report records/shard-0 --out records/half-merged", release)
    for page in release.glob("records/*/report.html"):
        page.unlink()


def write_listings(program: Program, checkout: Path, release: Path) -> None:
    write_lines(release / "flags.txt", program.flags())
    write_lines(release / "vocabulary.txt", program.vocabulary())
    for tier in TIERS:
        write_lines(release / f"names/{tier}.txt.xz", program.tests(f"--tier {tier} {HOST_SUBJECTS}"))
    write_lines(release / "names/every-subject.txt.xz", program.tests("--tier smoke"))
    imported = program.output("gpuconform import *.log", checkout / "tests/inputs/logs")
    (release / "cases/imported.cases").write_text(imported)
    write_lines(
        release / "names/imported.txt.xz", program.tests(f"--cases cases/imported.cases {HOST_SUBJECTS}", release)
    )


def write_checksums(release: Path) -> None:
    files = sorted(path for path in release.rglob("*") if path.is_file() and path.name != "SHA256SUMS")
    sums = [f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(release)}" for path in files]
    write_lines(release / "SHA256SUMS", sums)


def main() -> None:
    checkout, release = (Path(argument).resolve() for argument in sys.argv[1:])
    for written in ("records", "exchanges", "dump"):
        shutil.rmtree(release / written, ignore_errors=True)
    copy_sources(checkout, release)
    with tempfile.TemporaryDirectory() as folder:
        prefix = Path(folder)
        subprocess.run(["cmake", "--install", checkout / "build", "--prefix", prefix], check=True, capture_output=True)
        program = Program(prefix / "bin")
        write_listings(program, checkout, release)
        record_runs(program, prefix, release)
        write_lines(release / "headers.txt", headers_that_compile(prefix))
    write_checksums(release)


if __name__ == "__main__":
    main()
