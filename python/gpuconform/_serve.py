"""The worker's main loop."""

import json
import os
import shlex
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType
from typing import BinaryIO

import numpy as np

from gpuconform._cuda import Cuda
from gpuconform._device import Device
from gpuconform._process import end_with_client, keep_last_words
from gpuconform._server import Message, Server
from gpuconform._subjects import registered


def serve(device: Device | None = None, *, libraries: Sequence[ModuleType] = ()) -> None:
    """Runs the registered subjects for gpuconform, and returns when that has finished.

    Pass Cuda() as the `device` for subjects that use a GPU. Without one it is the host, unless a subject has
    framework="torch" and PyTorch sees a GPU. The version and path of each module in `libraries` go into the records.
    """
    socket, memory = _inherited_descriptors()
    keep_last_words()
    end_with_client(socket)
    torch = [import_module("torch")] if any(each.framework == "torch" for each in registered) else []
    device = device or (Cuda() if torch and torch[0].cuda.is_available() else Device())
    server = Server(device, [*libraries, *torch, np], memory)
    with open(socket, "rb", closefd=False) as requests, open(socket, "wb", closefd=False) as replies:
        _send(server.greeting(), replies)
        for line in requests:
            _send(server.answer(json.loads(line)), replies)


def _inherited_descriptors() -> tuple[int, int]:
    try:
        socket, memory = int(os.environ["GPUCONFORM_SOCKET"]), int(os.environ["GPUCONFORM_MEMORY"])
    except KeyError:
        command = shlex.quote(shlex.join(sys.orig_argv))
        print(f"This is a worker of gpuconform. Run it as: gpuconform --worker {command}", file=sys.stderr)
        sys.exit(2)
    # A child that kept the socket open would make our crash look like a hang.
    os.set_inheritable(socket, False)
    return socket, memory


def _send(message: Message, replies: BinaryIO) -> None:
    # A lone surrogate, as in the name of a file, is not valid in JSON even when it is escaped.
    replies.write(json.dumps(message, ensure_ascii=False).encode(errors="replace") + b"\n")
    replies.flush()
