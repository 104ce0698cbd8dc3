import io
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import psutil
import pytest
from pydantic import ValidationError

from dreamwalking.base.errors import InputError
from dreamwalking.generation.backends.command import Command
from dreamwalking.generation.backends.hunyuan import Hunyuan
from dreamwalking.generation.settings import MeshSettings


@pytest.fixture
def png(ball):
    file = io.BytesIO()
    ball.save(file, "PNG")
    return file.getvalue()


def client(url, version="2.1", **more):
    return Hunyuan(MeshSettings(backend=f"hunyuan3d-{version}", url=url, **more))


def command(code, *arguments, **more):
    return Command(MeshSettings(backend="command", command=[sys.executable, "-S", "-c", code, *arguments], **more))


@pytest.mark.parametrize("version", ["2.1", "2.0"])
def test_both_hunyuan_servers_give_a_mesh_despite_a_proxy_setting(hunyuan, png, version, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "unusable://")
    hunyuan.version = version
    assert client(hunyuan.url + "/", version).generate(png, Event()).startswith(b"glTF")


@pytest.mark.parametrize(
    ("fault", "words"), [("fails", "failed to make a mesh"), ("crashes", "answered 500"), ("drops", "SSH tunnel")]
)
def test_each_server_fault_has_its_own_message(hunyuan, png, fault, words):
    hunyuan.fault = fault
    with pytest.raises(InputError, match=words):
        client(hunyuan.url).generate(png, Event())


def test_a_wrong_address_is_told_from_a_failed_job_though_both_are_404(hunyuan, png):
    with pytest.raises(InputError, match="Correct the mesh `url`"):
        client(hunyuan.url + "/wrong").generate(png, Event())


def test_a_closed_tunnel_is_named_without_its_password(png):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match=r"Cannot reach Hunyuan3D at http://127\.0\.0\.1"):
            client(f"http://lab:secret@127.0.0.1:{closed.getsockname()[1]}").generate(png, Event())


def test_a_trickling_answer_meets_the_deadline(hunyuan, png):
    hunyuan.fault = "trickles"
    with pytest.raises(InputError, match=r"no mesh in 0\.3 s"):
        client(hunyuan.url, timeout_s=0.3).generate(png, Event())


def test_an_answer_past_the_limit_is_refused(hunyuan, png, monkeypatch):
    monkeypatch.setattr("dreamwalking.generation.backends.hunyuan.MAX_GLB_BYTES", 1000)
    with pytest.raises(InputError, match="sent over"):
        client(hunyuan.url).generate(png, Event())


def test_no_job_is_sent_to_a_server_that_is_still_busy_with_an_abandoned_one(hunyuan, png):
    hunyuan.free.clear()
    for attempt in range(50):
        busy = bool(hunyuan.pictures)
        with pytest.raises(InputError, match="no mesh in"):
            client(hunyuan.url, timeout_s=0.2 + 0.1 * attempt).generate(png, Event())
        if busy:
            break
    hunyuan.free.set()
    assert client(hunyuan.url).generate(png, Event()).startswith(b"glTF")
    assert len(hunyuan.pictures) == 2


def test_a_commands_arguments_reach_it_as_text(png):
    text = "a b; echo $HOME | {unknown} > 'x'"
    code = "import sys; _, a, b, text = sys.argv; open(b[6:], 'wb').write(open(a, 'rb').read() + text.encode())"
    assert command(code, "{picture}", "--out={mesh}", text).generate(png, Event()) == png + text.encode()


def test_a_command_may_name_its_own_file_as_triposr_does(png):
    code = "import os, sys; os.chdir(sys.argv[2]); os.mkdir('0'); open('0/mesh.glb', 'w').write('mesh')"
    assert command(code, "{picture}", "{folder}").generate(png, Event()) == b"mesh"


@pytest.mark.parametrize(
    ("code", "words"),
    [("pass", "wrote 0 GLB files"), ("print('x' * 10**6); raise SystemExit('CUDA out of memory')", "status 1")],
)
def test_a_failed_command_is_explained_briefly(png, code, words):
    with pytest.raises(InputError, match=words) as caught:
        command(code, "{picture}", "{mesh}").generate(png, Event())
    assert len(str(caught.value)) < 600


def test_a_missing_program_is_named(png, tmp_path):
    with pytest.raises(InputError, match="absent` cannot start"):
        Command(MeshSettings(backend="command", command=[str(tmp_path / "absent"), "{picture}{mesh}"])).generate(
            png, Event()
        )


def test_a_hung_command_is_stopped_at_the_deadline(png):
    with pytest.raises(InputError, match="was stopped"):
        command("import time; time.sleep(60)", "{picture}", "{mesh}", timeout_s=0.2).generate(png, Event())


def test_closing_ends_the_command_and_its_children(png, tmp_path):
    note = tmp_path / "pid"
    note.touch()
    code = (
        "import subprocess, sys; child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)']);"
        "open(sys.argv[1], 'w').write(str(child.pid)); child.wait()"
    )
    backend = command(code, str(note), "{picture}", "{mesh}")
    with ThreadPoolExecutor() as pool:
        job = pool.submit(backend.generate, png, Event())
        while not note.read_bytes() and not job.done():
            time.sleep(0.01)
        child = psutil.Process(int(note.read_bytes()))
        backend.close()
        assert isinstance(job.exception(20), InputError)
    deadline = time.monotonic() + 20
    with pytest.raises(psutil.NoSuchProcess):
        while time.monotonic() < deadline:
            if child.status() == psutil.STATUS_ZOMBIE:
                raise psutil.NoSuchProcess(child.pid)
            time.sleep(0.01)


def test_another_command_axis_or_seed_has_another_cache():
    def recipe(program, **more):
        return MeshSettings(backend="command", command=[program, "{picture}", "{mesh}"], **more).recipe

    resident = [MeshSettings(backend="trellis2", **more).recipe for more in ({}, {"seed": 1}, {"steps": 2})]
    assert len({recipe("a"), recipe("b"), recipe("a", up_axis="z"), *resident}) == 6
    assert recipe("a", timeout_s=5) == recipe("a")


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"backend": "command"}, "command needs"),
        ({"backend": "command", "command": "make.py {picture} {mesh}"}, "list"),
        ({"backend": "command", "command": ["make.py {picture} {mesh}"]}, "list"),
        ({"url": "localhost:8081"}, "address in full"),
        ({"up_axis": "z", "front_axis": "-z"}, "different axes"),
    ],
)
def test_settings_that_cannot_work_are_refused(values, words):
    with pytest.raises(ValidationError, match=words):
        MeshSettings(**values)
