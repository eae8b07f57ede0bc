"""The project's Markdown files, taken apart."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
FOLDERS = (
    *("docs", "examples", "include", "python", "src", "reference", "kernels"),
    *("fixtures", "suites", "tests", "benchmarks", "cmake", "scripts"),
)
FENCED = re.compile(r"^(?:<!-- not run: ([^\n]+) -->\n)? *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)
NOT_RUN = {"docs/findings.md": "its commands show faults of GPU libraries"}


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    text: str
    why_not_run: str | None

    @property
    def file_name(self) -> str | None:
        found = re.match(r"# (\w+\.\w+)\n", self.text)
        return found[1] if found else None


@dataclass(frozen=True)
class Page:
    name: str

    @property
    def path(self) -> Path:
        return ROOT / self.name

    @property
    def text(self) -> str:
        return self.path.read_text()

    @property
    def prose(self) -> str:
        return FENCED.sub("", self.text)

    @property
    def blocks(self) -> list[Block]:
        text = self.text
        return [
            Block(
                f"{self.name}:{len(text[: found.start(3)].splitlines())}",
                found[2],
                found[3],
                found[1] or NOT_RUN.get(self.name),
            )
            for found in FENCED.finditer(text)
        ]

    @property
    def links(self) -> list[str]:
        """The relative ones."""
        return [target for target in re.findall(r"\]\(([^)]+)\)", self.prose) if "://" not in target]

    @property
    def anchors(self) -> set[str]:
        """As GitHub makes them of the headings."""
        headings = re.findall(r"^#+ (.*)", self.prose, re.MULTILINE)
        return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}

    @property
    def code_words(self) -> set[str]:
        """The words that stand between backticks."""
        return {word for span in re.findall(r"`([^`]+)`", self.prose) for word in re.findall(r"[\w-]+", span)}

    def table(self, heading: str) -> list[list[str]]:
        """The cells of the first table below a heading, less its head."""
        lines = re.search(rf"^#+ {heading}\n[^|]*((?:\|.*\n)+)", self.text, re.MULTILINE)[1].splitlines()
        return [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines[2:]]


def files(*patterns: str) -> list[Path]:
    """Those of the project's own root and folders, less the frozen releases."""
    found = [path for pattern in patterns for path in ROOT.glob(pattern)]
    found += [path for pattern in patterns for folder in FOLDERS for path in ROOT.glob(f"{folder}/**/{pattern}")]
    return sorted(path for path in found if "releases" not in path.relative_to(ROOT).parts)


PAGES = [Page(str(path.relative_to(ROOT))) for path in files("*.md")]
MANUAL = [page for page in PAGES if page.name == "README.md" or page.name.startswith("docs/")]
BLOCKS = [block for page in MANUAL for block in page.blocks]
