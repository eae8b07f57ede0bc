"""A worker that claims a GPU and multiplies 1 x 1 matrices: scripted_worker.py OPEN_STATUS ANSWER.

It replies to `open` with OPEN_STATUS, and to a run with k > 1 or a fence with the text ANSWER.
"""

import json
import mmap
import os
import socket
import struct
import sys


def multiply(request: dict) -> None:
    a, b, c = (operand["data"] for operand in request["operands"])
    with mmap.mmap(int(os.environ["GPUCONFORM_MEMORY"]), request["memory"]) as memory:
        struct.pack_into("f", memory, c, struct.unpack_from("f", memory, a)[0] * struct.unpack_from("f", memory, b)[0])


def serve(open_status: str, answer: str) -> None:
    client = socket.socket(fileno=int(os.environ["GPUCONFORM_SOCKET"]))

    def send(line: str) -> None:
        client.sendall(line.encode() + b"\n")

    subject = {"name": "scripted", "op": "gemm", "precision": "float"}
    send(json.dumps({"protocol": 1, "gpu": True, "subjects": [subject]}))
    for request in map(json.loads, client.makefile()):
        if request["request"] == "open":
            device = {"name": f"Paper GPU {request['device']}"}
            send(json.dumps({"status": open_status, "reason": f"the driver is {open_status}", "device": device}))
        elif request["parameters"]["k"] > 1 or request["parameters"]["fence"] != "none":
            send(answer)
        else:
            multiply(request)
            send('{"status": "ok"}')


if __name__ == "__main__":
    serve(*sys.argv[1:])
