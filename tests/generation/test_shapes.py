import queue
import threading

import numpy as np
import psutil
import pytest
from PIL import Image

from dreamwalking.base.process import JobProcess
from dreamwalking.generation import cache as cache_module
from dreamwalking.generation.built_in.inflate import inflate
from dreamwalking.generation.cache import Shape, ShapeCache
from dreamwalking.generation.cutout import cut_out, is_cut_out, with_alpha
from dreamwalking.generation.mesh_queue import MAX_WAITING, MeshQueue, Request
from dreamwalking.generation.particles import scatter
from dreamwalking.generation.settings import MeshSettings
from dreamwalking.generation.shapes import Shapes
from dreamwalking.retrieval.catalogue import STARTER, Catalogue

WAIT_S = 120


class Answers(queue.Queue):
    def ask(self, shapes, key, picture):
        shapes.request(key, picture, lambda shape: self.put((shape.key, shape.backend)), self.put)

    def next(self):
        return self.get(timeout=WAIT_S)


@pytest.fixture(scope="module")
def shape(ball):
    mesh = inflate(cut_out(ball), 200)
    return Shape("ball", "built-in", mesh, scatter(mesh, 100))


def test_the_scene_carries_on_whatever_the_slow_back_end_does(hunyuan, ball, tmp_path):
    settings, answers = MeshSettings(backend="hunyuan3d-2.1", url=hunyuan.url), Answers()
    with Shapes(settings, tmp_path) as shapes:
        assert shapes.sketch("old", ball).backend == "sketch" and shapes.cached("old") is None
        hunyuan.free.clear()
        for key in ("old", "new"):
            answers.ask(shapes, key, ball)
            assert answers.next() == (key, "built-in")
        assert shapes.cached("old").backend == "built-in"

        hunyuan.free.set()
        assert {answers.next(), answers.next()} == {("old", "hunyuan3d-2.1"), ("new", "hunyuan3d-2.1")}
        late = shapes.cached("old")
        assert (late.particles.colours[late.particles.positions[:, 1] > 0.2] == (255, 0, 0)).all()
        assert hunyuan.pictures[0].getpixel((0, 0)) == (255, 255, 255, 0)

        for fault, words in [("fails", "failed to make a mesh"), ("empty", "not a whole GLB")]:
            hunyuan.fault = fault
            answers.ask(shapes, fault, ball)
            assert answers.next() == (fault, "built-in")
            assert words in answers.next()
        hunyuan.fault = None
        answers.ask(shapes, "fails", ball)
        assert [answers.next(), answers.next()] == [("fails", "built-in"), ("fails", "hunyuan3d-2.1")]

        hunyuan.free.clear()
        answers.ask(shapes, "left hanging", ball)
        assert answers.next() == ("left hanging", "built-in")

    with Shapes(settings, tmp_path) as shapes:
        assert np.array_equal(shapes.cached("old").particles.positions, late.particles.positions)
        answers.ask(shapes, "old", ball)
        assert answers.next() == ("old", "hunyuan3d-2.1")
    with Shapes(MeshSettings(), tmp_path) as shapes:
        assert shapes.cached("old").backend == "built-in"


def test_a_bad_picture_a_dead_process_and_an_unwritable_cache_are_each_survived(ball, tmp_path):
    (tmp_path / "file").touch()
    answers, before = Answers(), set(psutil.Process().children())
    with Shapes(MeshSettings(), tmp_path / "file") as shapes:
        answers.ask(shapes, "clear", Image.new("RGBA", (9, 9)))
        assert "wholly transparent" in answers.next()
        (process,) = (
            child for child in set(psutil.Process().children()) - before if "spawn_main" in str(child.cmdline())
        )
        process.kill()
        answers.ask(shapes, "ball", ball)
        if "died" in (answer := answers.next()):  # unless the death was noticed before the job was sent
            answers.ask(shapes, "ball", ball)
            answer = answers.next()
        assert answer == ("ball", "built-in")
        assert "Cannot keep meshes" in answers.next()
        assert shapes.cached("ball").backend == "built-in"


def test_the_newest_request_goes_first_repeats_are_joined_and_the_queue_is_bounded():
    served, release = Answers(), threading.Event()

    def serve(requests):
        served.put([request.serial for request in requests])
        release.wait(WAIT_S)
        if requests[0].serial == 0:
            raise RuntimeError("a callback's bug")

    queue = MeshQueue(serve)
    queue.add([Request(0, "0", None, None, None)])
    assert served.next() == [0]
    queue.add([Request(serial, str(serial), None, None, None) for serial in range(100, 0, -1)])
    queue.add([Request(101, "90", None, None, None)])
    release.set()
    assert served.next() == [90, 101]
    rest = [[serial] for serial in range(100, 101 - MAX_WAITING, -1) if serial != 90]
    assert [served.next() for _ in rest] == rest
    queue.add([Request(-1, "last", None, None, None)])
    assert served.next() == [-1]
    queue.close()


def test_a_damaged_cache_entry_is_never_served(shape, tmp_path):
    ShapeCache(tmp_path, "built-in", "built-in", 100).save(shape)
    (path,) = tmp_path.rglob("*.npz")
    whole = path.read_bytes()
    for place in range(0, len(whole), 211):
        path.write_bytes(whole[:place])
        assert ShapeCache(tmp_path, "built-in", "built-in", 100).get("ball") is None
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        if read := ShapeCache(tmp_path, "built-in", "built-in", 100).get("ball"):  # zip has bytes that mean nothing
            assert all(map(np.array_equal, vars(read.mesh).values(), vars(shape.mesh).values()))


def test_memory_holds_only_the_most_recently_used_shapes(shape, tmp_path, monkeypatch):
    monkeypatch.setattr(cache_module, "MEMORY_BYTES", 2_500_000)
    cache = ShapeCache(tmp_path, "built-in", "built-in", 100)
    for key in "abc":
        cache.remember(Shape(key, shape.backend, shape.mesh, shape.particles))
        cache.get("a")
    assert [key for key in "abc" if cache.get(key)] == ["a", "c"]


def test_the_object_is_found_in_a_photo_with_no_alpha():
    starter = Catalogue.open(STARTER)
    random = np.random.default_rng(0)
    overlaps = []
    with JobProcess() as process:
        for word in ["dog", "guitar", "penguin", "apple"]:
            concept = next(concept for concept in starter.ids if starter.name(concept) == word)
            layer = Image.new("RGBA", (256, 192))
            layer.paste(starter.picture(starter.photos_of(concept)[0]).resize((136, 128)), (95, 45))
            mottled = random.integers((40, 80, 30), (130, 170, 110), (24, 32, 3), np.uint8)
            photo = Image.fromarray(mottled).resize(layer.size)
            photo.paste(layer, mask=layer)
            found = np.asarray(process.submit(with_alpha, photo).result())[..., 3] > 127
            real = np.asarray(layer)[..., 3] > 127
            overlaps.append((found & real).sum() / (found | real).sum())
        for size in [(1, 1), (900, 3)]:
            assert len(inflate(process.submit(cut_out, Image.new("RGB", size, "grey")).result(), 200).faces)
    assert min(overlaps) > 0.7 and np.mean(overlaps) > 0.85


def test_no_starter_picture_needs_the_model():
    starter = Catalogue.open(STARTER)
    assert all(is_cut_out(starter.picture(photo)) for photo in range(starter.photo_count))
