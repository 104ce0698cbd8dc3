import asyncio
import tracemalloc

from dreamwalking.configs.server_settings import ServerSettings
from dreamwalking.protocol.binary import Cloud, Frame, Group, Picture, Solid
from dreamwalking.protocol.client import Hello
from dreamwalking.protocol.status import Status, Stream, Traces
from dreamwalking.server.outbox import Outbox, Parcel
from dreamwalking.server.server import Server

STREAM = Stream(name="cap", receiving=True, nominal_rate_hz=512, effective_rate_hz=None, recorded_s=1, gaps=0)
STATUS = Status(
    participant="P1",
    session="s",
    stream=STREAM,
    clocks=(),
    channels=(),
    accuracy=None,
    stages=(),
    trials=(),
    problems=(),
)
TRACES = Traces(rate_hz=64, channels=("Oz",), samples_uv=((1, 2),))
SOLID = Frame(Solid(trial=1, picture="p", vertices=3, triangles=1), bytes(93))


def cloud(trial, particles=10):
    groups = (Group(particles=particles, probability=1, picture="p"),)
    return Frame(Cloud(trial=trial, confidence=1, coherence=1, groups=groups), bytes([trial]) * 12 * particles)


def picture(slot, key):
    return Frame(Picture(trial=1, slot=slot, key=key, format="png", size=3), b"png")


def test_a_new_client_gets_the_latest_of_everything_with_the_state_and_cloud_first(server, join, state):
    latest = [state(2), cloud(2), STATUS, picture(0, "new"), picture(1, "other"), SOLID, TRACES]
    for message in [state(1), cloud(1), picture(0, "old"), *reversed(latest)]:
        server.publish(message)
    operator = join("operator")
    assert [operator.next() for _ in latest] == latest


def test_status_and_traces_reach_the_operator_alone(server, join, state):
    early = [join("scene"), join("audience")]
    operator = join("operator")
    server.publish(STATUS)
    server.publish(TRACES)
    assert [operator.next(), operator.next()] == [STATUS, TRACES]
    others = [*early, join("scene"), join("audience")]
    server.publish(state(1))
    assert [client.next() for client in others] == [state(1)] * 4


def test_a_client_that_stops_reading_holds_up_nobody_and_catches_up_with_the_latest(server, join, dial):
    stalled = dial(max_queue=1)
    stalled.send(Hello(protocol=1, token=server.token("audience")).to_text())
    assert "welcome" in stalled.recv(30)
    reader = join("audience")
    tracemalloc.start()
    try:
        for trial in range(100):
            server.publish(message := cloud(trial, particles=125_000))
            assert reader.next() == message
        held_bytes, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held_bytes < 30e6  # of 150 MB
    backlog = list(iter(lambda: stalled.recv(30), message.to_bytes()))
    assert len(backlog) < 50


def test_leaving_sends_the_last_state_and_does_not_wait_for_a_stalled_client(join, dial, state):
    with Server(ServerSettings(port=0), lambda _: None) as server:
        stalled = dial(server, max_queue=1, ping_interval=None)
        stalled.send(Hello(protocol=1, token=server.token("audience")).to_text())
        assert "welcome" in stalled.recv(30)
        scene = join("scene", to=server)
        for trial in range(30):
            server.publish(cloud(trial, particles=125_000))
            assert scene.next().header.trial == trial
        server.publish(state(7))
    assert [scene.next(), scene.next()] == [state(7), 1001]


def test_an_outbox_keeps_one_message_of_a_kind_and_lets_the_state_overtake(state):
    async def drain():
        outbox = Outbox()
        for message in (TRACES, SOLID, state(1), state(2)):
            outbox.put(Parcel.of(message))
        outbox.close()
        return [data async for data in outbox]

    assert asyncio.run(drain()) == [state(2).to_text(), SOLID.to_bytes(), TRACES.to_text()]
