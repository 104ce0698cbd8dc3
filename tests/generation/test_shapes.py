import queue
import threading
from dataclasses import replace

import numpy as np
import psutil
import pytest
from PIL import Image

from dreamwalking.generation import mesh_queue
from dreamwalking.generation import shapes as shapes_module
from dreamwalking.generation.backends.backend import DroppedError
from dreamwalking.generation.built_in.inflate import inflate
from dreamwalking.generation.cache import MeshCache
from dreamwalking.generation.cutout import cut_out, is_cut_out
from dreamwalking.generation.mesh_queue import MeshQueue, Request
from dreamwalking.generation.settings import MeshSettings
from dreamwalking.generation.shapes import Shapes
from dreamwalking.retrieval.catalogue import STARTER, Catalogue

WAIT_S = 120


class Answers(queue.Queue):
    def ask(self, shapes, *subjects):
        shapes.request(subjects, lambda shape: self.put((shape.key, shape.backend)), self.put)

    def next(self):
        return self.get(timeout=WAIT_S)


def test_the_scene_carries_on_whatever_the_slow_back_end_does(hunyuan, subject, tmp_path):
    settings, answers = MeshSettings(backend="hunyuan3d-2.1", url=hunyuan.url), Answers()
    with Shapes(settings, tmp_path) as shapes:
        assert shapes.at_once(subject("first")).backend == "sketch"
        hunyuan.free.clear()
        answers.ask(shapes, subject("first"), subject("second"))
        assert [answers.next(), answers.next()] == [("first", "built-in"), ("second", "built-in")]
        assert shapes.at_once(subject("first")).backend == "built-in"

        hunyuan.free.set()
        assert [answers.next(), answers.next()] == [("first", "hunyuan3d-2.1"), ("second", "hunyuan3d-2.1")]
        late = shapes.at_once(subject("first"))
        assert (late.particles.colours[late.particles.positions[:, 1] > 0.3] == (255, 0, 0)).all()
        assert hunyuan.pictures[0].getpixel((0, 0)) == (255, 255, 255, 0)

        for fault, words in [("fails", "failed to make a mesh"), ("empty", "not a whole GLB")]:
            hunyuan.fault = fault
            answers.ask(shapes, subject(fault))
            assert answers.next() == (fault, "built-in")
            assert words in answers.next()
        hunyuan.fault = None
        answers.ask(shapes, subject("fails"))
        assert [answers.next(), answers.next()] == [("fails", "built-in"), ("fails", "hunyuan3d-2.1")]

        hunyuan.free.clear()
        answers.ask(shapes, subject("left hanging"))
        assert answers.next() == ("left hanging", "built-in")

    with Shapes(settings, tmp_path) as shapes:
        assert np.array_equal(shapes.at_once(subject("first")).particles.positions, late.particles.positions)
        answers.ask(shapes, subject("first"))
        assert answers.next() == ("first", "hunyuan3d-2.1")
    with Shapes(MeshSettings(), tmp_path) as shapes:
        assert shapes.at_once(subject("first")).backend == "built-in"


def test_a_bad_picture_a_dead_process_and_an_unwritable_cache_are_each_survived(subject, tmp_path, monkeypatch):
    monkeypatch.setattr(shapes_module, "MEMORY_BYTES", 2_500_000)
    (tmp_path / "file").touch()
    answers, before = Answers(), set(psutil.Process().children())
    with Shapes(MeshSettings(), tmp_path / "file") as shapes:
        clear = replace(subject("clear"), picture=lambda: Image.new("RGBA", (9, 9)))
        assert shapes.at_once(clear).backend == "fog"
        answers.ask(shapes, clear)
        assert "wholly transparent" in answers.next()
        answers.ask(shapes, subject("older"))
        assert answers.next() == ("older", "built-in")
        assert "Cannot keep meshes" in answers.next()
        (process,) = (
            child for child in set(psutil.Process().children()) - before if "spawn_main" in str(child.cmdline())
        )
        process.kill()
        answers.ask(shapes, subject("ball"))
        if "died" in (answer := answers.next()):  # unless the death was noticed before the job was sent
            answers.ask(shapes, subject("ball"))
            answer = answers.next()
        assert answer == ("ball", "built-in")
        # Memory has room for one shape.
        assert [shapes.at_once(subject(key)).backend for key in ("ball", "older")] == ["built-in", "sketch"]


def test_the_leader_goes_first_stale_jobs_are_dropped_and_idle_time_works_ahead(subject, monkeypatch):
    monkeypatch.setattr(mesh_queue, "REST_S", 0.01)
    begun, finish = Answers(), threading.Semaphore(0)

    def serve(request, stale):
        begun.put(key := request.subject.key)
        while not finish.acquire(timeout=0.01):
            if stale.is_set():
                raise DroppedError
        if key == "rival":
            raise RuntimeError("a callback's bug")
        return key != "failing"

    def wanted(*keys):
        return [Request(subject(key), print, print) for key in keys]

    queue = MeshQueue(serve)
    queue.add_ahead([Request(subject(key), print) for key in ("anchor", "failing")])
    assert begun.next() == "anchor"
    queue.want(wanted("old leader", "old rival"))
    assert begun.next() == "old leader"
    queue.want(wanted("leader", "rival"))
    assert begun.next() == "leader"
    finish.release(99)
    assert [begun.next() for _ in range(5)] == ["rival", "anchor", *["failing"] * 3]
    queue.add_ahead([Request(subject("last"), print)])
    assert begun.next() == "last"
    queue.close()


def test_a_damaged_cache_entry_is_never_served(ball, tmp_path):
    cache, mesh = MeshCache(tmp_path), inflate(cut_out(ball), cells=200)
    cache.save_mesh("../..", "ball", "built-in", mesh)
    (path,) = tmp_path.rglob("*.npz")
    whole = path.read_bytes()
    for place in range(0, len(whole), 211):
        path.write_bytes(whole[:place])
        assert cache.mesh("../..", "ball", "built-in") is None
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        if read := cache.mesh("../..", "ball", "built-in"):  # zip has bytes that mean nothing
            assert all(map(np.array_equal, vars(read).values(), vars(mesh).values()))


@pytest.mark.parametrize("text", [b"", b"[1]", b'{"a": "much"}', b"\xff"])
def test_damaged_merits_count_as_none(tmp_path, text):
    (cache := MeshCache(tmp_path)).save_cutout("dog", "a", 0.5, b"torn")
    next(tmp_path.rglob("*.json")).write_bytes(text)
    assert cache.merits("dog") == {} and cache.cutout("dog", "a") is None


def test_no_starter_picture_needs_the_models():
    starter = Catalogue.open(STARTER)
    assert all(is_cut_out(starter.picture(photo)) for photo in range(starter.photo_count))
