"""Times `wavelint lsp` from sending an edit to having read the diagnostics for it."""
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any


class Editor:
    def __init__(self, server: "subprocess.Popen[bytes]") -> None:
        assert server.stdin and server.stdout
        self.requests, self.replies = server.stdin, server.stdout

    def send(self, **message: object) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.requests.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.requests.flush()

    def receive(self) -> Any:
        length = int(self.replies.readline().partition(b":")[2])
        self.replies.readline()
        return json.loads(self.replies.read(length))

    def diagnostics(self, version: int) -> Any:
        while (params := self.receive().get("params", {})).get("version") != version:
            pass
        return params["diagnostics"]


def edit_times(binary: Path, path: Path, fault: str, edits: int) -> list[float]:
    """By turns, the edits put two lines that misuse v250 into the middle, and take them out."""
    text = path.read_text()
    lines = text.splitlines()
    line = next(n for n in range(len(lines) // 2, len(lines)) if lines[n].startswith("\ts_waitcnt"))
    times = []
    with subprocess.Popen([binary, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        editor = Editor(server)
        editor.send(id=1, method="initialize", params={"capabilities": {}})
        editor.send(method="textDocument/didOpen",
                    params={"textDocument": {"uri": path.as_uri(), "version": 0, "text": text}})
        if any(found["code"].startswith("input/") for found in editor.diagnostics(0)):
            sys.exit(f"{path} is not checked in full")
        for version in range(1, edits + 1):
            faulty = version % 2 == 1
            extent = {"start": {"line": line, "character": 0},
                      "end": {"line": line if faulty else line + 2, "character": 0}}
            start = time.perf_counter()
            editor.send(method="textDocument/didChange", params={
                "textDocument": {"uri": path.as_uri(), "version": version},
                "contentChanges": [{"range": extent, "text": fault if faulty else ""}]})
            diagnostics = editor.diagnostics(version)
            times.append(time.perf_counter() - start)
            if any("`v250`" in found["message"] for found in diagnostics) != faulty:
                sys.exit(f"the diagnostics do not follow edit {version}")
    return times
