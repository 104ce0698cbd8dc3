import os
import socket
import ssl
from datetime import timedelta

import httpx
import pytest

from dreamwalking.configs.server_settings import ServerSettings
from dreamwalking.protocol.client import Hello
from dreamwalking.protocol.message import VERSION
from dreamwalking.server import certificate
from dreamwalking.server.access import CODE_LIFE_S, CODE_TRIES, Pairing
from dreamwalking.server.server import Server


@pytest.fixture
def server(received):
    with Server(ServerSettings(port=0, force_https=True), received.put) as server:
        yield server


@pytest.fixture
def trust(server):
    return ssl.create_default_context(cafile=server.certificate)


@pytest.fixture
def http(server, trust):
    with httpx.Client(base_url=server.origin, verify=trust, trust_env=False, timeout=30) as client:
        yield client


def greet(join, token, **options):
    """Return a client, and the answer to its hello."""
    client = join(**options)
    client.send(Hello(protocol=VERSION, token=token))
    return client, client.next()


def test_a_pairing_outlasts_the_program_until_the_operator_ends_it(server, http, join, home):
    token = http.post("/pair", json={"code": server.pairing_code()}).json()["token"]
    assert token not in (home / "paired-headsets.txt").read_text()
    with Server(ServerSettings(port=0), print) as later, httpx.Client(base_url=later.origin, trust_env=False) as plain:
        headset, welcome = greet(join, token, to=later)
        assert welcome.role == "scene"
        for other in ("", token, later.token("scene"), later.token("audience")):
            assert plain.delete("/headsets", headers={"Authorization": f"Bearer {other}".strip()}).status_code == 403
        assert greet(join, token, to=later)[1].role == "scene"
        plain.delete("/headsets", headers={"Authorization": f"Bearer {later.token('operator')}"}).raise_for_status()
        assert ("unpaired" in headset.next().reason, headset.next()) == (True, 1008)
        assert greet(join, token, to=later)[1].type == "refusal"


def test_a_headset_trades_the_code_for_a_scene_token_once_over_https(server, http, join, trust):
    code = server.pairing_code()
    assert server.link("scene").startswith("https://")
    token = http.post("/pair", json={"code": f"{code[:3]} {code[3:]}\n"}).json()["token"]
    assert greet(join, token, ssl=trust)[1].role == "scene"
    assert server.pairing_code() is None
    assert http.post("/pair", json={"code": code}).status_code == 403


@pytest.mark.parametrize(("wrong_tries", "status"), [(CODE_TRIES - 1, 200), (CODE_TRIES, 403)])
def test_a_few_wrong_tries_end_the_code(server, http, wrong_tries, status):
    code = server.pairing_code()
    for _ in range(wrong_tries):
        assert http.post("/pair", json={"code": "wröng"}).status_code == 403
    assert http.post("/pair", json={"code": code}).status_code == status


def test_a_form_on_another_site_can_neither_pair_nor_use_up_the_tries(server, http):
    code = server.pairing_code()
    for _ in range(CODE_TRIES):
        form = http.post("/pair", content=f'{{"code": "{code}"}}', headers={"Content-Type": "text/plain"})
        assert form.status_code == 422
    assert "access-control-allow-origin" not in http.options("/pair", headers={"Origin": "http://a.test"}).headers
    assert http.post("/pair", json={"code": "1" * 1000}).status_code == 413
    assert server.pairing_code() == code


def test_a_code_expires():
    now_s = 0
    pairing = Pairing(lambda: now_s)
    code = pairing.code()
    now_s = CODE_LIFE_S - 1
    assert pairing.code() == code
    now_s = CODE_LIFE_S
    assert pairing.code() is None
    assert not pairing.redeem(code)
    assert pairing.redeem(pairing.renew())


def test_only_the_operator_can_make_a_new_code(server, http):
    http.post("/pair", json={"code": server.pairing_code()})
    for headers in [{}, *({"Authorization": f"Bearer {server.token(role)}"} for role in ("scene", "audience"))]:
        assert http.post("/pairing-code", headers=headers).status_code == 403
    assert server.pairing_code() is None
    made = http.post("/pairing-code", headers={"Authorization": f"Bearer {server.token('operator')}"}).json()
    assert made["address"] == server.origin
    assert http.post("/pair", json={"code": made["code"]}).status_code == 200


def test_any_address_but_loopback_is_served_over_https(monkeypatch):
    class OnWifi(socket.socket):
        """Listens on loopback and says otherwise, so that the test opens no port to the network."""

        def getsockname(self):
            return "192.0.2.7", super().getsockname()[1]

    listener = OnWifi(fileno=socket.create_server(("127.0.0.1", 0)).detach())
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: listener)
    with Server(ServerSettings(host="192.0.2.7"), print) as server:
        assert server.socket_url == f"wss://192.0.2.7:{server.port}/ws"
        with pytest.raises(httpx.TransportError):
            httpx.get(f"http://127.0.0.1:{server.port}/", trust_env=False)


def test_the_certificate_is_private_and_kept_until_it_is_old_or_damaged(home, monkeypatch):
    path = certificate.certificate_for("127.0.0.1")
    first = path.read_bytes()
    assert path.is_relative_to(home)
    assert os.name == "nt" or path.stat().st_mode & 0o077 == 0
    assert certificate.certificate_for("127.0.0.1").read_bytes() == first

    path.write_bytes(first[:100])
    monkeypatch.setattr(certificate, "LIFE", timedelta(days=1))
    short_lived = certificate.certificate_for("127.0.0.1").read_bytes()
    assert b"END CERTIFICATE" in short_lived
    assert certificate.certificate_for("127.0.0.1").read_bytes() != short_lived
