"""A real process, a real worker and the real adapters, round models that are stand-ins."""

import json
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from threading import Event

import numpy as np
import psutil
import pytest
from pydantic import ValidationError

from dreamwalking.base.errors import InputError
from dreamwalking.configs.load import load_settings
from dreamwalking.generation.backends.backend import DroppedError
from dreamwalking.generation.backends.glb import import_glb
from dreamwalking.generation.backends.resident import Resident
from dreamwalking.generation.cutout import as_png
from dreamwalking.generation.settings import MeshSettings
from dreamwalking.remote.meshes import WorkerMaker, open_shapes
from dreamwalking.tests.generation.test_shapes import WAIT_S, Answers

HUNYUAN = "hunyuan3d-2.1-shape"


class Clone:
    def __init__(self, folder):
        self.folder = folder
        for package in (folder / "hy3dshape/hy3dshape", folder / "trellis2"):
            package.mkdir(parents=True)
            shutil.copy(Path(__file__).with_name("stand_in_models.py"), package / "pipelines.py")
        (folder / "calls").touch()
        self.settings = {"python": sys.executable, "clone": str(folder), "weights": str(folder)}

    def resident(self, backend="trellis2", **more):
        return closing(Resident(MeshSettings(backend=backend, **self.settings | more)))

    def calls(self, at_least=0):
        deadline = time.monotonic() + WAIT_S
        while len(lines := (self.folder / "calls").read_text().split("\n")[:-1]) < at_least:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return [json.loads(line) for line in lines]

    def fault(self, name, on=True):
        (self.folder / name).touch() if on else (self.folder / name).unlink()


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path / "a clone")


def test_hunyuan_stays_loaded_and_honours_steps_resolution_and_seed(clone, ball):
    with clone.resident(HUNYUAN, steps=30, resolution=192, seed=7) as model:
        clone.fault("empty")
        with pytest.raises(InputError, match="no surface"):
            model.generate(as_png(ball), Event())
        clone.fault("empty", False)
        assert model.generate(as_png(ball), Event()).startswith(b"glTF")
    first, second = clone.calls()
    assert first == second == second | {"mode": "RGBA", "steps": 30, "resolution": 192, "seed": 7}
    assert not psutil.pid_exists(first["pid"])


def test_trellis_comes_out_upright_and_painted_and_a_stale_job_stops_without_a_reload(clone, ball):
    with clone.resident(steps=8, resolution=1024, seed=7) as model, ThreadPoolExecutor() as pool:
        clone.fault("hold")
        job = pool.submit(model.generate, as_png(ball), stale := Event())
        clone.calls(1)
        stale.set()
        assert isinstance(job.exception(WAIT_S), DroppedError)
        clone.fault("hold", False)
        mesh = import_glb(model.generate(as_png(ball), Event()), ball)
    first, second = clone.calls()
    assert first == second == second | {"steps": [8] * 3, "resolution": "1024_cascade", "seed": 7, "resident": True}
    assert np.ptp(mesh.vertices, axis=0) == pytest.approx((0.5, 2, 1))
    assert (mesh.colours[mesh.vertices[:, 2] > 0.499] == (255, 0, 0)).all()


def test_a_crash_and_a_hang_are_named_and_the_model_is_loaded_again(clone, ball):
    with clone.resident(timeout_s=3) as model:
        for fault, words in [("crash", "CUDA out of memory"), ("hold", "no mesh in 3 s")]:
            clone.fault(fault)
            with pytest.raises(InputError, match=words):
                model.generate(as_png(ball), Event())
            clone.fault(fault, False)
    assert not any(psutil.pid_exists(call["pid"]) for call in clone.calls())
    assert len({call["pid"] for call in clone.calls()}) == 2


@pytest.mark.parametrize(("setting", "words"), [("python", "cannot start"), ("clone", "No module named 'trellis2'")])
def test_a_wrong_path_is_named(clone, ball, tmp_path, setting, words):
    with clone.resident(**{setting: tmp_path / "absent"}) as model, pytest.raises(InputError, match=words):
        model.generate(as_png(ball), Event())


@pytest.mark.parametrize(
    "settings",
    [{"steps": 9}, {"backend": "trellis2", "resolution": 256}, {"backend": "trellis2", "python": "python"}],
)
def test_a_setting_that_would_be_ignored_is_refused(settings):
    with pytest.raises(ValidationError):
        MeshSettings(**settings)


def test_a_worker_serves_the_leader_first_drops_what_is_stale_and_bakes_ahead(clone, start, subject, ball, tmp_path):
    def settings(name, **values):
        lines = (f"{key.replace('__', '.')} = {json.dumps(value)}" for key, value in values.items())
        (tmp_path / name).write_text("\n".join(['mesh.backend = "trellis2"', *lines]), encoding="utf-8")
        return tmp_path / name

    def sized(key, side):
        return replace(subject(key), picture=lambda: ball.resize((side, side)))

    theirs = settings("worker.toml", **{f"mesh__{key}": value for key, value in clone.settings.items()})
    worker = start("worker", "--port=0", "--json", "--config", theirs)
    port, answers = json.loads(worker.stdout.readline())["port"], Answers()
    (clone.folder / "calls").write_text("")
    with open_shapes(load_settings(settings("lab.toml", remote__port=port))) as shapes:
        clone.fault("hold")
        shapes.prepare([sized("anchor", 40)], answers.put)
        clone.calls(1)
        answers.ask(shapes, sized("stale", 60), sized("never sent", 80))
        clone.calls(2)
        answers.ask(shapes, sized("leader", 100), sized("rival", 120))
        clone.calls(3)
        made = []
        while ("rival", "built-in") not in made:
            made.append(answers.next())
        clone.fault("hold", False)
        while ("rival", "trellis2") not in made:
            made.append(answers.next())
        assert [key for key, backend in made if backend == "trellis2"] == ["leader", "rival"]
        assert [round(call["width"] / 18) * 20 for call in clone.calls(5)] == [40, 60, 100, 120, 40]
    assert len({call["pid"] for call in clone.calls()}) == 1

    (tmp_path / "wrong").write_text("x" * 40)
    for change, words in [({"mesh__seed": 1}, "same mesh `backend`"), ({"remote__token_file": "wrong"}, "the token")]:
        with pytest.raises(InputError, match=words):
            WorkerMaker(load_settings(settings("lab.toml", remote__port=port, **change))).make(ball, Event())
    model = psutil.Process(clone.calls()[0]["pid"])
    worker.kill()
    worker.wait()
    with pytest.raises(InputError, match="does not answer"):
        WorkerMaker(load_settings(settings("lab.toml", remote__port=port))).make(ball, Event())
    deadline = time.monotonic() + WAIT_S
    with pytest.raises((psutil.NoSuchProcess, ProcessLookupError)):  # a killed worker must not leave its GPU held
        while time.monotonic() < deadline:
            if model.status() == psutil.STATUS_ZOMBIE:
                raise ProcessLookupError
            time.sleep(0.01)
