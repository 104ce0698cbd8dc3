import errno
import signal
import socket
import threading
import time

import httpx
import pytest

from dreamwalking.base.errors import InputError
from dreamwalking.configs.server_settings import ServerSettings
from dreamwalking.protocol import client as says
from dreamwalking.protocol import day as asks
from dreamwalking.protocol.binary import Audio, Frame, Picture
from dreamwalking.protocol.message import MAX_CLIENT_BYTES, VERSION
from dreamwalking.server import hub, peer
from dreamwalking.server.server import Server

SCENE_ONLY = [
    says.Shown(step=1, time_s=2),
    says.Press(step=1, time_s=2),
    says.Interrupt(),
    says.Missed(step=1),
    says.Rate(trial=1, vividness=3),
    says.Choose(concept=None, autoplay=True),
    Frame(Audio(trial=1, rate_hz=16000, samples=2, first=True, last=True), b"abcd"),
]
OPERATOR_ONLY = [
    says.Control(action="end"),
    says.Exclude(channel="Oz", excluded=True),
    says.Block(picture="p"),
    says.Note(text="Käffchen"),
    asks.Turn(step="cap"),
    asks.Connect(amplifier="simulator"),
    asks.Admit(participant="P01", consents=("recording",)),
    asks.Calibrate(),
    asks.GoLive(candidates="all", realign=False),
    asks.Revisit(session="P01-20270101-090000", action="export"),
    asks.Dismiss(),
]
WORDS = [says.Word(trial=1, text="dog"), says.Correct(trial=1, text=None)]


@pytest.mark.parametrize(
    ("role", "allowed"), [("scene", SCENE_ONLY + WORDS), ("operator", OPERATOR_ONLY + WORDS), ("audience", [])]
)
def test_each_role_can_send_its_own_messages_and_no_others(join, received, role, allowed):
    client = join(role, clock="amplifier")
    for message in [*SCENE_ONLY, *OPERATOR_ONLY, *WORDS, says.Hello(protocol=VERSION, token="again")]:
        client.send(message)
        if message in allowed:
            event = received.next()
            assert (event.role, event.message) == (role, message)
        else:
            assert f"The {role} may not send" in client.next().reason
    assert received.empty()


@pytest.mark.parametrize(
    ("first", "reason"),
    [
        ('{"type": "hello", "protocol": 1, "token": "wröng"}', "not from the running session"),
        ('{"type": "hello", "protocol": 99, "token": "TOKEN"}', "not 99"),
        ('{"type": "control", "action": "end"}', "must be `hello`"),
        ("TOKEN", "Invalid JSON"),
    ],
)
def test_without_a_valid_hello_a_client_gets_a_refusal_and_nothing_else(server, join, received, state, first, reason):
    server.publish(state(1))
    client = join()
    client.socket.send(first.replace("TOKEN", server.token("operator")))
    assert reason in client.next().reason
    assert client.next() == 1008
    assert received.empty()


def test_a_client_that_says_nothing_is_sent_nothing_and_let_go(server, join, state, monkeypatch):
    monkeypatch.setattr(hub, "HELLO_WAIT_S", 0.2)
    client = join()
    server.publish(state(1))
    assert client.next() is None
    assert client.pings == 0


def test_tokens_differ_by_role_and_by_run_and_travel_in_the_fragment(server):
    with Server(ServerSettings(port=0), print) as other:
        assert len({s.token(role) for s in (server, other) for role in ("scene", "operator", "audience")}) == 6
    assert server.link("operator") == f"http://127.0.0.1:{server.port}/console.html#token={server.token('operator')}"


def test_unreal_connects_with_its_portless_origin_and_nothing_is_negotiated(join):
    response = join("scene", origin="http://127.0.0.1", compression="deflate").socket.response
    assert "Sec-WebSocket-Extensions" not in response.headers
    assert "Sec-WebSocket-Protocol" not in response.headers


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        ("", "Invalid JSON"),
        ('{"type": "dance"}', "dance"),
        ('{"type": "press", "step": 1, "time_s": NaN}', "press.time_s"),
        ('{"type": "word", "trial": 1, "text": "' + "a" * 201 + '"}', "200 characters"),
        (b"", "DWLK"),
        (SCENE_ONLY[-1].to_bytes()[:-1], "promises 4 bytes"),
        (Frame(Picture(trial=1, slot=0, key="k", format="png", size=0), b"").to_bytes(), "`audio`"),
    ],
    ids=["empty", "unknown", "nan", "long", "no-magic", "short", "picture"],
)
def test_a_bad_message_is_refused_with_its_cause_and_the_client_carries_on(join, received, data, reason):
    client = join("scene", clock="amplifier")
    client.socket.send(data)
    assert reason in client.next().reason
    client.send(says.Interrupt())
    assert received.next().message == says.Interrupt()


def test_a_message_past_the_size_limit_closes_the_socket(join, received):
    client = join("operator")
    note = says.Note(text="x").to_text()
    client.socket.send(note.ljust(MAX_CLIENT_BYTES))
    assert received.next().message.text == "x"
    client.socket.send(note.ljust(MAX_CLIENT_BYTES + 1))
    assert client.next() in (1009, None)  # the reset for the unread rest can overtake the close frame
    assert received.empty()


def test_messages_past_the_rate_limit_are_refused_until_the_next_second(join, received, monkeypatch):
    monkeypatch.setattr(peer, "MAX_MESSAGES_A_SECOND", 3)
    client = join("operator")
    for _ in range(200):
        client.send(says.Note(text="flood"))
    assert "at most 3 messages a second" in client.next().reason
    notes = []
    while "later" not in notes:
        time.sleep(0.4)
        client.send(says.Note(text="later"))
        notes += [received.next().message.text for _ in range(received.qsize())]
    assert 3 <= notes.count("flood") < 100


def test_every_response_has_the_security_headers(server):
    response = httpx.get(f"{server.origin}/console.html", trust_env=False)
    assert response.status_code == 200
    assert "default-src 'self'" in response.headers["content-security-policy"]
    assert response.headers["cache-control"] == "no-store"
    assert response.headers["referrer-policy"] == "no-referrer"
    assert httpx.get(f"{server.origin}/openapi.json", trust_env=False).status_code == 404
    assert httpx.get(f"{server.origin}/%2e%2e/server.py", trust_env=False).status_code == 404


def test_a_port_in_use_is_refused_at_once_and_is_free_again_afterwards():
    with Server(ServerSettings(port=0), print) as first, pytest.raises(InputError, match=f"Port {first.port} is in"):
        Server(ServerSettings(port=first.port), print)
    with Server(ServerSettings(port=first.port), print) as second:
        assert second.port == first.port


def test_an_address_of_another_computer_is_refused_with_the_cure(monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EADDRNOTAVAIL, "Cannot assign requested address")

    monkeypatch.setattr(socket, "create_server", refuse)
    with pytest.raises(InputError, match="an address of this computer"):
        Server(ServerSettings(), print)


def test_the_server_leaves_signals_alone_and_no_thread_behind(state):
    handler, threads = signal.getsignal(signal.SIGINT), set(threading.enumerate())
    with Server(ServerSettings(port=0), print) as server:
        httpx.get(server.origin, trust_env=False)
        assert signal.getsignal(signal.SIGINT) is handler
    server.publish(state(1))
    assert not [thread for thread in set(threading.enumerate()) - threads if thread.name == "server"]
