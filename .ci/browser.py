"""Opens an installed copy's page, and plays a move against the shipped expert.

``python .ci/browser.py MEEPLE GAME``
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import urllib.request

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def check(address: str) -> None:
    found = re.search(r"(http://\S+/)#token=(\S+)&session=(\S+)", address)
    assert found, f"the server printed no address, but {address!r}"
    root, token, session = found.groups()

    def ask(path: str, body: object = None) -> str:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(root + path, data, {"Authorization": f"Bearer {token}"})
        with _DIRECT.open(request, timeout=300) as response:
            return response.read().decode()

    files = re.findall(r'(?:src|href)="([\w./]+\.(?:js|css))"', ask(""))
    assert files and all(map(ask, files)), "the page lacks its script or style"
    before = json.loads(ask(f"api/sessions/{session}"))
    assert before["log"], "the rivals made no move"
    move = {"revision": before["revision"], "action": next(iter(before["moves"]))}
    after = json.loads(ask(f"api/sessions/{session}", move))
    assert len(after["log"]) > len(before["log"]), "the move was not played"


def main(meeple: str, game: str) -> None:
    command = [meeple, "play", game, "--web", "--no-browser", "--agent=expert", "--seat=3"]
    with tempfile.TemporaryDirectory() as saves:
        env = os.environ | {"XDG_STATE_HOME": saves}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as server:
            try:
                check(server.stdout.readline())
            finally:
                server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
