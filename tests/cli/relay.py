"""Stands between gpuconform and the worker that its argument names, and writes the requests to the file "requests"."""

import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

client = socket.socket(fileno=int(os.environ["GPUCONFORM_SOCKET"]))
worker, its_end = socket.socketpair()
subprocess.Popen(
    sys.argv[1],
    shell=True,
    env=os.environ | {"GPUCONFORM_SOCKET": str(its_end.fileno())},
    pass_fds=(its_end.fileno(), int(os.environ["GPUCONFORM_MEMORY"])),
)


def pass_replies_on() -> None:
    while reply := worker.recv(1 << 16):
        client.sendall(reply)


threading.Thread(target=pass_replies_on, daemon=True).start()
with Path("requests").open("wb", buffering=0) as log:
    for request in client.makefile("rb"):
        log.write(request)
        worker.sendall(request)
