import base64
import io
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import trimesh
from PIL import Image, ImageDraw

from dreamwalking.generation.subject import Subject
from dreamwalking.retrieval.catalogue import STARTER, Catalogue

RANGES = {
    "seed": (0, 2**32 - 1),
    "octree_resolution": (64, 512),
    "num_inference_steps": (1, 20),
    "guidance_scale": (0.1, 20),
    "num_chunks": (1000, 20000),
    "face_count": (1000, 100000),
}
FAILED = json.dumps({"text": "**NETWORK ERROR DUE TO HIGH TRAFFIC.**", "error_code": 1}).encode()


@pytest.fixture(scope="session")
def ball():
    """A cut-out disc, red above and blue below, on clear black."""
    picture = Image.new("RGBA", (128, 128))
    ImageDraw.Draw(picture).pieslice((8, 8, 120, 120), 180, 360, fill=(255, 0, 0, 255))
    ImageDraw.Draw(picture).pieslice((8, 8, 120, 120), 0, 180, fill=(0, 0, 255, 255))
    return picture


@pytest.fixture(scope="session")
def subject(ball):
    """Return `subject(key)`: the ball under any key, as a picture of the starter catalogue's apple."""
    starter = Catalogue.open(STARTER)
    apple = next(concept for concept in starter.ids if starter.name(concept) == "apple")
    return lambda key: Subject(starter, apple, key, ball.copy)


class Handler(BaseHTTPRequestHandler):
    """Hunyuan3D's api_server.py, with its traps. One thread serves all, as its event loop does."""

    def do_GET(self):
        if self.path.startswith("/status/"):
            self.reply(200, b'{"status": "texturing"}' if self.server.version == "2.1" else b'{"status": "processing"}')
        elif self.path == "/health" and self.server.version == "2.1":
            self.reply(200, b'{"status": "healthy", "worker_id": "a1"}')
        else:
            self.reply(404, b'{"detail":"Not Found"}')

    def do_POST(self):
        fields = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/send":
            return self.reply(200, b'{"uid": "never-completed"}')
        if self.path != "/generate":
            return self.reply(404, b'{"detail":"Not Found"}')
        outside = [name for name, (low, high) in RANGES.items() if not low <= fields.get(name, low) <= high]
        if outside and self.server.version == "2.1":
            return self.reply(422, json.dumps({"detail": outside}).encode())
        picture = Image.open(io.BytesIO(base64.b64decode(fields["image"], validate=True)))
        self.server.pictures.append(picture)
        self.server.free.wait(20)
        alpha = np.asarray(picture.convert("RGBA"))[..., 3]
        if self.server.fault == "fails" or "text" in fields or fields.get("texture") or not alpha.any():
            return self.reply(404, FAILED)
        if self.server.fault == "crashes":
            return self.reply(500, b"Internal Server Error")
        # With no alpha, the whole rectangle is taken for the object. The mesh has no colour and is not centred.
        mesh = trimesh.creation.box() if alpha.all() else trimesh.creation.icosphere(3, 0.4)
        glb = mesh.apply_translation((0.3, 0.2, 0.1)).export(file_type=fields.get("type", "glb"))
        return self.reply(200, b"" if self.server.fault == "empty" else glb)

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.server.fault == "trickles" and self.command == "POST":
            for byte in body:
                self.wfile.write(bytes([byte]))
                time.sleep(0.02)
        else:
            self.wfile.write(body[:100] if self.server.fault == "drops" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hunyuan():
    """A fake server on loopback. Set its `version` and `fault`; clear `free` to hold each job until it is set again."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.version, server.fault, server.pictures, server.free = "2.1", None, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.handle_error = lambda *_: None  # clients hang up on purpose
        server.free.set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.free.set()
        server.shutdown()
