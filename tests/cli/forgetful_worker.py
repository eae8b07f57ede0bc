"""A worker that multiplies sparse 1 x 1 matrices. After its first run, it leaves out the part that it is told."""

import json
import mmap
import os
import socket
import struct
import sys


def multiply(request: dict, left_out: str | None) -> None:
    a, b, c = request["operands"]
    with mmap.mmap(int(os.environ["GPUCONFORM_MEMORY"]), request["memory"]) as memory:
        product = struct.unpack_from("f", memory, a["data"])[0] * struct.unpack_from("f", memory, b["data"])[0]
        for part, (layout, *values) in {"indptr": ("2i", 0, 1), "indices": ("i", 0), "data": ("f", product)}.items():
            if part != left_out:
                struct.pack_into(layout, memory, c[part], *values)


def serve(forgotten: str) -> None:
    client = socket.socket(fileno=int(os.environ["GPUCONFORM_SOCKET"]))

    def send(**message: object) -> None:
        client.sendall(json.dumps(message).encode() + b"\n")

    send(protocol=1, subjects=[{"name": "forgetful", "op": "spgemm", "precision": "float"}])
    left_out = None
    for request in map(json.loads, client.makefile()):
        if request["request"] == "run":
            multiply(request, left_out)
            left_out = forgotten
        send(status="ok", entries=1)


if __name__ == "__main__":
    serve(sys.argv[1])
