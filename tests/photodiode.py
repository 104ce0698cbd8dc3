"""A simulated photodiode of known delay, and a scene for it to look at."""

import json
import threading
import uuid
from contextlib import suppress

import numpy as np
import pylsl
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

RATE_HZ, DELAY_S, SCENE_AHEAD_S = 512, 0.0374, 1234.5
LABELS = ["Cz", "Oz", "Counter", "AUX1"]


class Bench:
    """An amplifier with a photodiode on AUX1, and a faint copy on Oz. It sees what `scene` shows, DELAY_S late."""

    def __init__(self, stack):
        self.name, self.covered, self._stack = f"bench-{uuid.uuid4().hex[:8]}", False, stack
        info = pylsl.StreamInfo(self.name, "EEG", len(LABELS), RATE_HZ, "float32", self.name)
        info.set_channel_labels(LABELS)
        self._outlet, self._changes, self._lock = pylsl.StreamOutlet(info), [(0.0, False)], threading.Lock()
        self._stop = threading.Event()
        (thread := threading.Thread(target=self._send)).start()
        stack.callback(thread.join)
        stack.callback(self._stop.set)

    def join(self, facts, role):
        socket = self._stack.enter_context(connect(facts["socket"], proxy=None, close_timeout=0.1, max_queue=None))
        socket.send(json.dumps({"type": "hello", "protocol": 1, "token": facts["links"][role].partition("=")[2]}))
        return socket

    def scene(self, facts):
        threading.Thread(target=self._show, args=(self.join(facts, "scene"),), daemon=True).start()

    def _show(self, socket):
        with suppress(ConnectionClosed):
            for message in map(json.loads, socket):
                with self._lock:
                    now_s = pylsl.local_clock()
                    if message["type"] == "state":
                        self._changes.append((now_s + 0.02 + DELAY_S, bool(message["patch"]) and not self.covered))
                if message["type"] == "ping":
                    socket.send(json.dumps({"type": "pong", "id": message["id"], "time_s": now_s + SCENE_AHEAD_S}))
                elif message["type"] == "state":
                    stamp = {"step": message["step"], "time_s": now_s + 0.02 + SCENE_AHEAD_S, "timed_by": "prediction"}
                    socket.send(json.dumps({"type": "press" if message["action"] else "shown"} | stamp))

    def _send(self):
        random, began_s, count = np.random.default_rng(0), pylsl.local_clock(), 0
        while not self._stop.wait(0.03):
            with self._lock:
                numbers = np.arange(count, int((pylsl.local_clock() - began_s) * RATE_HZ))
                changes_s, lit = np.array(self._changes).T
            times_s, count = began_s + numbers / RATE_HZ, count + len(numbers)
            light = lit[np.searchsorted(changes_s, times_s) - 1]
            samples = random.normal(0, 5, (len(numbers), 4)) + np.outer(light, [0, 100, 0, -4000]) + 900
            samples[:, 2] = numbers
            self._outlet.push_chunk(samples, list(times_s))
