import time

import pytest
from pylsl import local_clock

from dreamwalking.protocol.client import Interrupt, Press, Shown, Word
from dreamwalking.protocol.ports import Departed, Stamp


def assert_placed(stamp, truth_s):
    assert not stamp.on_amplifier_clock
    assert abs(stamp.time_s - truth_s) <= stamp.uncertainty_s + 1e-6 < 0.5


@pytest.mark.parametrize("ahead_s", [3.0, -1_400_000.0])
def test_messages_sent_before_the_clock_is_known_arrive_in_order_and_well_placed(server, join, received, ahead_s):
    scene = join("scene", ahead_s=ahead_s, awake=False)
    truth_s = local_clock()
    sent = [Shown(step=1, time_s=truth_s + ahead_s), Word(trial=0, text="dog"), Press(step=1, time_s=truth_s + ahead_s)]
    for message in sent:
        scene.send(message)
    assert server.clocks() == ()
    scene.awake = True
    shown, word, press = (received.next() for _ in sent)
    assert [shown.message, word.message, press.message] == sent
    assert word.stamp is None
    assert_placed(shown.stamp, truth_s)
    assert_placed(press.stamp, truth_s)
    assert len(server.clocks()) == 1


def test_times_on_the_amplifier_clock_pass_straight_through_with_no_pings(server, join, received):
    scene, others = join("scene", clock="amplifier"), [join("operator"), join("audience")]
    time.sleep(0.25)
    scene.send(Press(step=1, time_s=1_400_000.000001))
    assert received.next().stamp == Stamp(1_400_000.000001, 0.0, on_amplifier_clock=True)
    assert [client.pings for client in (scene, *others)] == [0, 0, 0]
    assert len(server.clocks()) == 1


def test_a_scene_that_closes_departs_and_an_operator_does_not(join, received):
    join("operator").socket.close()
    scene = join("scene")
    scene.send(Interrupt())
    number = received.next().client
    scene.socket.close()
    assert received.next() == Departed(number)


def test_a_sleeping_scene_departs_once_and_is_measured_afresh_when_it_wakes(server, join, received):
    scene = join("scene")
    scene.send(Shown(step=1, time_s=scene.now()))
    number = received.next().client
    scene.awake = False
    assert received.next() == Departed(number)
    assert server.clocks() == ()

    scene.ahead_s = -3.0  # a headset's clock stands still while it sleeps
    truth_s = local_clock()
    scene.send(Press(step=2, time_s=truth_s - 3.0))
    scene.awake = True
    assert_placed(received.next().stamp, truth_s)
    assert len(server.clocks()) == 1


def test_a_clock_that_jumps_counts_as_a_sleep_and_a_time_from_before_it_is_refused(join, received):
    scene = join("scene")
    scene.send(Shown(step=1, time_s=(before_s := scene.now())))
    number = received.next().client
    scene.ahead_s = 100.0
    assert received.next() == Departed(number)

    scene.send(Press(step=1, time_s=before_s))
    assert "cannot be timed" in scene.next().reason
    truth_s = local_clock()
    scene.send(Press(step=2, time_s=truth_s + 100))
    assert_placed(received.next().stamp, truth_s)


@pytest.mark.parametrize("off_s", [-1_400_000, -3, 3, 1.7e9])
def test_a_time_on_another_clock_than_the_pongs_is_refused_from_the_first_message_on(join, received, off_s):
    scene = join("scene", ahead_s=50)
    for step in (1, 2):
        scene.send(Press(step=step, time_s=scene.now() + off_s))
        assert "from its arrival" in scene.next().reason
    scene.send(Press(step=3, time_s=scene.now() + 0.05, timed_by="prediction"))
    press = received.next()
    assert (press.message.step, press.stamp.timed_by) == (3, "prediction")


def test_a_press_from_a_scene_that_never_answers_pings_is_refused_and_holds_nothing_back(join, received):
    scene = join("scene", awake=False)
    scene.send(Press(step=1, time_s=1))
    scene.send(Interrupt())
    assert "Answer each `ping`" in scene.next().reason
    assert received.next().message == Interrupt()
    assert isinstance(received.next(), Departed)
