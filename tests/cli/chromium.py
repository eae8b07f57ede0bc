"""Drives headless Chromium over its DevTools pipe, with the standard library alone."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PROGRAM = shutil.which(os.environ.get("GPUCONFORM_CHROMIUM", "chromium"))
FLAGS = [
    "--headless",
    "--no-sandbox",  # which root in a container cannot have; the pages are our own
    "--log-level=3",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
]
Message = dict[str, Any]


class Browser:
    """One tab. `events` holds what it has reported since its page was opened."""

    def __init__(self, channel: socket.socket) -> None:
        self.events: list[Message] = []
        self._channel = channel
        self._unread = b""
        self._session: Message = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.call("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def call(self, method: str, **parameters: Any) -> Message:
        request = {"id": 1, "method": method, "params": parameters, **self._session}
        self._channel.sendall(json.dumps(request).encode() + b"\0")
        while "id" not in (reply := self._receive()):
            self.events.append(reply)
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return dict(reply["result"])

    def open(self, page: Path, *, width: int = 1280, height: int = 900, scheme: str = "light") -> None:
        """Returns once the page has been drawn."""
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.events.clear()
        self.call("Page.navigate", url=page.absolute().as_uri())
        while not self.reported("Page.loadEventFired"):
            self.events.append(self._receive())
        self.wait_until_drawn()

    def evaluate(self, script: str) -> Any:
        answer = self.call("Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["result"].get("description"))
        return answer["result"].get("value")

    def wait_until_drawn(self) -> None:
        while self.evaluate("document.querySelector('[aria-busy=true]') !== null"):
            time.sleep(0.01)
        self.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")

    def texts(self, selector: str) -> list[str]:
        """The text of each visible element, with white space reduced to single spaces."""
        visible = f"[...document.querySelectorAll({json.dumps(selector)})].filter((it) => it.checkVisibility())"
        return [" ".join(text.split()) for text in self.evaluate(f"{visible}.map((it) => it.innerText)")]

    def press(self, key: str) -> None:
        """Presses Enter, or the key of one character."""
        text = "\r" if key == "Enter" else key
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=text, windowsVirtualKeyCode=ord(text))
        self.call("Input.dispatchKeyEvent", type="keyUp", key=key)
        self.wait_until_drawn()

    def activate(self, selector: str, key: str = "Enter") -> None:
        self.evaluate(f"document.querySelector({json.dumps(selector)}).focus()")
        self.press(key)

    def filter(self, text: str) -> None:
        self.evaluate("document.querySelector('#filter').select()")
        self.call("Input.insertText", text=text)
        self.press("Enter")

    def reported(self, method: str) -> list[Message]:
        return [event["params"] for event in self.events if event["method"] == method]

    @property
    def problems(self) -> list[Message]:
        """Script errors, dialogs, and what the page's security policy refused."""
        methods = ("Runtime.exceptionThrown", "Page.javascriptDialogOpening", "Log.entryAdded")
        return [report for method in methods for report in self.reported(method)]

    @property
    def requests(self) -> list[str]:
        return [report["request"]["url"] for report in self.reported("Network.requestWillBeSent")]

    def _receive(self) -> Message:
        while b"\0" not in self._unread:
            if not (block := self._channel.recv(1 << 20)):
                raise RuntimeError("Chromium has exited")
            self._unread += block
        message, self._unread = self._unread.split(b"\0", 1)
        return dict(json.loads(message))


@contextmanager
def launch() -> Iterator[Browser]:
    if PROGRAM is None:
        raise RuntimeError("Chromium is missing: install chromium, or name it in GPUCONFORM_CHROMIUM")
    ours, theirs = socket.socketpair()
    ours.settimeout(120)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # Chromium reads descriptor 3 and writes descriptor 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4<&0 </dev/null', "sh", PROGRAM, f"--user-data-dir={profile}", *FLAGS]
        # It exits when its pipe is closed.
        with subprocess.Popen(command, stdin=theirs.fileno()), ours:
            theirs.close()
            yield Browser(ours)
