"""The program that the package carries, and the command `gpuconform` that starts it."""

import os
import signal
import sys
from pathlib import Path

PROGRAM = Path(__file__).parent / "bin/gpuconform"


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and so would the program
    os.execv(PROGRAM, ["gpuconform", *sys.argv[1:]])
