"""A real worker, and a lab that reaches it through a tunnel that can be cut or stalled."""

import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from queue import SimpleQueue

import httpx
import numpy as np
import pytest

from dreamwalking.base.errors import InputError
from dreamwalking.configs.remote_settings import RemoteSettings
from dreamwalking.remote import client as linking
from dreamwalking.retrieval.build.pack import pack
from dreamwalking.retrieval.build.subjects import Selection
from dreamwalking.retrieval.catalogue import STARTER, Catalogue
from dreamwalking.session.live.guessing.linked_catalogue import LinkedCatalogue
from dreamwalking.tests.lab import CONCEPT, calibrate

DOG = CONCEPT["dog"]


class Tunnel:
    def __init__(self, far_port):
        self._far, self._ends = ("127.0.0.1", far_port), []
        self.state = "up"
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        for end in (self._listener, *self._ends):
            end.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                self._ends += (ends := [self._listener.accept()[0], socket.create_connection(self._far)])
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=self._carry, args=pair, daemon=True).start()

    def _carry(self, source, sink):
        with suppress(OSError):
            while (data := source.recv(2**16)) and self.state != "cut":
                if self.state == "up":
                    sink.sendall(data)
            source.shutdown(socket.SHUT_RDWR)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, photo_catalogue):
    """The worker's port and token, its catalogue, and a pack of that with one photo a concept."""
    folder, full = tmp_path_factory.mktemp("cluster"), Catalogue.open(photo_catalogue)
    command = [sys.executable, "-m", "dreamwalking", "worker", "--catalogue", full.path, "--port=0", "--json"]
    with subprocess.Popen([*command, "--token-file", folder / "token"], stdout=subprocess.PIPE) as worker:
        pack(full, folder / "pack", Selection(per_concept=1))
        yield json.loads(worker.stdout.readline())["port"], folder / "token", full, Catalogue.open(folder / "pack")
        worker.kill()


@pytest.fixture
def tunnel(cluster):
    with closing(Tunnel(cluster[0])) as tunnel:
        yield tunnel


@pytest.fixture
def connect(cluster, tunnel, tmp_path, monkeypatch):
    """Return `connect(local, **settings)`: the lab's catalogue, and a function that awaits a report."""

    def make(local=cluster[3], **changes):
        def reported(words):
            deadline = time.monotonic() + 60
            while (report := reports.get(timeout=deadline - time.monotonic())) != words:
                if words and words in (report or ""):
                    return

        reports = SimpleQueue()
        settings = RemoteSettings(**{"port": tunnel.port, "token_file": cluster[1], "patience_s": 5} | changes)
        links.append(linking.WorkerClient(settings, local, reports.put))
        return LinkedCatalogue(local, tmp_path / "pictures", links[-1]), reported

    links = []
    monkeypatch.setattr(linking, "REST_S", 0.1)
    monkeypatch.setattr(linking, "CHECK_EVERY_S", 0.1)
    yield make
    for link in links:
        link.close()


def unpacked_dog(cluster):
    *_, full, local = cluster
    return next(photo for photo in full.photos_of(DOG) if local.photo_with_key(full.key(photo)) is None)


@pytest.mark.parametrize("token", ["", "Bearer wrong", "Bearer è".encode()])
def test_nothing_is_served_without_the_token(cluster, token):
    with httpx.Client(
        base_url=f"http://127.0.0.1:{cluster[0]}", headers={"Authorization": token}, trust_env=False
    ) as http:
        answers = [
            http.get("/about", timeout=60),
            *(http.post(path, content="{") for path in ("/search", "/truth", "/mesh")),
        ]
    assert [answer.status_code for answer in answers] == [401] * 4


def test_a_pack_borrows_photos_and_keeps_them_for_a_replay(cluster, connect, tmp_path):
    (lab, reported), full, photo = connect(), cluster[2], unpacked_dog(cluster)
    reported(None)
    blocked = [lab.photo_with_key(full.key(photo))]
    assert full.key(photo) not in [lab.key(hit.photo) for hit in lab.search(full.vector(photo), 5, DOG, blocked)]
    hit = lab.search(full.vector(photo), 1, DOG)[0]
    assert lab.key(hit.photo) == full.key(photo)
    np.testing.assert_array_equal(lab.vector(hit.photo), full.vector(photo))
    assert np.abs(np.asarray(lab.picture(hit.photo), int) - np.asarray(full.picture(photo))).mean() < 4
    while not (tmp_path / "pictures" / full.key(photo)).exists():
        time.sleep(0.01)
    assert LinkedCatalogue(cluster[3], tmp_path / "pictures").picture(hit.photo) == lab.picture(hit.photo)


@pytest.mark.parametrize(("state", "patience_s"), [("cut", 5), ("stalled", 1)])
def test_a_lost_link_gives_local_photos_says_so_and_comes_back(cluster, connect, tunnel, state, patience_s):
    (lab, reported), query = connect(patience_s=patience_s), cluster[2].vector(unpacked_dog(cluster))
    reported(None)
    tunnel.state = state
    assert lab.search(query, 1, DOG) == cluster[3].search(query, 1, DOG)
    reported("Recording goes on")
    tunnel.state = "up"
    while lab.search(query, 1, DOG)[0].photo < lab.photo_count:
        reported(None)


def test_a_wrong_token_or_catalogue_is_named(connect, tmp_path):
    connect(token_file=tmp_path / "token")[1]("Cannot read the worker's token")
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbf" + b"x" * 43 + b"\r\n")
    connect(token_file=tmp_path / "token")[1]("refuses the token")
    connect(Catalogue.open(STARTER))[1]("another catalogue")


def test_the_workers_own_fault_in_painting_reaches_the_lab(connect):
    lab, reported = connect()
    reported(None)
    assert not lab.link.paints
    with pytest.raises(InputError, match="The worker says: No text-to-image model"):
        lab.link.paint(DOG, "dog").result()


def test_a_session_outlives_its_link(cluster, tunnel, lab):
    def shown():
        keys = [hypothesis.picture for hypothesis in lab.imagine("dog").guess.hypotheses]
        lab.scene.until("picture", lambda _: set(keys) <= set(lab.scene.pictures))
        assert lab.say("dog").verdict
        return {cluster[3].photo_with_key(key) is None for key in keys}

    calibrate()
    toml = f"remote.port = {tunnel.port}\nremote.token_file = '{cluster[1]}'\nremote.patience_s = 5"
    lab.run("live", "--no-realign", "--catalogue", cluster[3].path, toml=toml)
    assert True in shown()
    tunnel.state = "cut"
    assert shown() == {False}
    lab.operator.until("status", lambda status: any("Recording goes on" in problem for problem in status.problems))
    assert [bool(trial["ranking"]) for trial in lab.end()] == [True, True]
