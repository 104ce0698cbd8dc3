"""The plugin's core, compiled as Unreal would have it and with sanitizers, under the probe and the native client."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from dreamwalking.cli.unreal import PLUGIN
from dreamwalking.tests.protocol.fixtures.messages import SERVER

CORE = PLUGIN / "Source/DreamWalking/Private/Core"
STRICT = "-fno-exceptions -fno-rtti -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Werror"
WATCHED = "-g1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"


@pytest.fixture(scope="session")
def compile_cpp():
    if not shutil.which("g++") or not Path("/usr/include/libwebsockets.h").exists():
        pytest.skip("needs Debian's g++ and libwebsockets-dev")

    def run(*arguments, folder=CORE):
        command = ["g++", *STRICT.split(), f"-I{CORE}", f"-I{PLUGIN / 'Native'}", *map(str, arguments)]
        done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr

    return run


@pytest.fixture(scope="session")
def programs(once, compile_cpp):
    def make(folder):
        folder.mkdir(exist_ok=True)
        # As one file, like Unreal's unity build, in which two files' private names can clash.
        whole = "".join(f'#include "{path.name}"\n' for path in sorted(CORE.glob("*.cpp")))
        (folder / "core.cpp").write_text(whole, encoding="utf-8")
        compile_cpp("-std=c++17", "-O1", "-c", Path(__file__).with_name("render.cpp"), folder=folder)
        for arguments in (
            ["-c", "core.cpp"],
            # The renderer comes first, so that the linker keeps its fast copies of the shaders.
            ["render.o", Path(__file__).with_name("probe.cpp"), "core.o", "-o", "probe"],
            [PLUGIN / "Native/client.cpp", "core.o", "-lwebsockets", "-o", "client"],
        ):
            compile_cpp("-std=c++17", *WATCHED.split(), *arguments, folder=folder)

    return once("unreal", make)


class Probe:
    """Talks to probe.cpp. Its frames are displayed 25 ms after their tick."""

    def __init__(self, process):
        self._process, self.view, self.now_s = process, None, 0.0

    def ask(self, *words):
        print(*words, file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def do(self, *words):
        """Return the orders that follow: a text message as a dict, a binary one as bytes, others as (kind, text)."""
        answer = self.ask(*words)
        self.view = answer["view"]
        orders = [(kind, bytes.fromhex(data)) for kind, data in answer["orders"]]
        return [
            json.loads(data) if kind == "text" else data if kind == "binary" else (kind, data.decode())
            for kind, data in orders
        ]

    def get(self, name, **changes):
        """Receive a shared text message."""
        return self.do("text", json.dumps(SERVER[name] | changes))

    def wait(self, seconds=0.0):
        """Draw a frame that much later, with the server silent."""
        self.now_s += seconds
        return self.do("frame", repr(self.now_s))

    def play(self, seconds=0.0):
        """The same, with the server heard from."""
        self.do("text", "{}")
        return self.wait(seconds)

    def join(self, state="ready", **changes):
        self.do("connect http://127.0.0.1:8765/#token=rO0vG3")
        self.wait()
        self.do("opened")
        self.get("welcome")
        self.get(state, **changes)
        self.wait()


@pytest.fixture
def probe(programs):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([programs / "probe"], **pipes) as process:
        yield Probe(process)
    assert process.returncode == 0
