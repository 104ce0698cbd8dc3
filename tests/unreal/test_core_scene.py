import json

import pytest

from dreamwalking.cli.unreal import PLUGIN
from dreamwalking.tests.protocol.fixtures.messages import BINARY, CLIENT, SERVER

WORDS = json.loads((PLUGIN.parent / "web/src/captions.generated.json").read_text(encoding="utf-8"))["en"]
TIMED = {"timed_by": "estimate"}
TONE, HANG_UP, DIAL = ("tone", ""), ("disconnect", ""), ("connect", "ws://127.0.0.1:8765/ws")


def types(orders):
    return [order["type"] if isinstance(order, dict) else order[0] for order in orders]


def test_the_blackout_starts_at_once_and_lasts_its_time_however_early_the_guess_comes(probe):
    probe.join()
    assert (probe.do("press"), probe.view["black"]) == ([], True)
    assert probe.play(1) == [{"type": "press", "step": 4, "time_s": 1.025} | TIMED]
    assert types(probe.get("imagine") + probe.do("press") + probe.play(0.5)) == ["shown"]
    assert (probe.get("cloud") + probe.play(3.49), probe.view["black"]) == ([], True)
    assert (probe.play(0.02), probe.view["black"]) == (
        [TONE, {"type": "shown", "step": 7, "time_s": 5.035} | TIMED],
        False,
    )


@pytest.mark.parametrize(("name", "changes"), [("refusal", {}), ("ready", {"step": 5, "phase": "paused"})])
def test_a_press_that_is_turned_down_brings_the_light_back(probe, name, changes):
    probe.join()
    probe.do("press")
    probe.play()
    assert probe.get(name, **changes) == [TONE, CLIENT["interrupt"]]
    assert not probe.view["black"]
    assert any("did not reach" in line for line in probe.view["main"])


def test_a_shown_that_was_refused_is_sent_again(probe):
    probe.join()
    assert types(probe.get("refusal") + probe.play(0.1) + probe.play(0.3) + probe.play(1)) == ["shown"]


@pytest.mark.parametrize("phase", ["imagine", "rest-closed"])
def test_closed_eyes_are_told_when_to_open(probe, phase):
    probe.join("imagine", phase=phase)
    assert probe.view["black"] == (phase == "imagine")
    assert probe.get("cloud") == [TONE]


def test_a_lost_connection_is_retried_and_nothing_is_saved_up_for_it(probe):
    probe.join("cloud")
    assert probe.do("closed 1006") == [HANG_UP]
    assert probe.view["main"] == ["One moment, please. Waiting for the session to come back…"]
    assert probe.do("press") + probe.do("word dog") + probe.do("interrupt") + probe.wait(0.9) == []
    assert probe.wait(0.2) == [DIAL]
    assert types(probe.do("opened") + probe.get("welcome") + probe.do("press") + probe.wait()) == ["hello"]
    assert types(probe.get("cloud") + probe.wait()) == ["shown"]


def test_a_silent_server_is_given_up_and_nobody_is_left_in_the_dark(probe):
    probe.join("imagine")
    assert (probe.wait(4.9), probe.view["black"]) == ([], True)
    assert (probe.wait(0.2), probe.view["black"]) == ([HANG_UP], False)
    assert probe.wait(1.1) + probe.wait(5.1) + probe.wait(1.1) == [DIAL, HANG_UP, DIAL]


def test_the_next_run_is_paired_with_by_stick_and_inherits_no_cloud(probe):
    probe.join("cloud")
    probe.do("binary", BINARY["cloud"]["hex"])
    probe.do("closed 1001")
    probe.wait(1.1)
    probe.do("opened")
    assert probe.get("refusal", reason="Pair again.") + probe.wait(60) == [HANG_UP]
    assert probe.view["main"][:3] == [
        "Pair again.",
        "Enter the pairing code that the operator gives you.",
        "[0] _ _ _ _ _",
    ]

    buttons = {"A": "1 0 0 0", "U": "0 0 1 0", ">": "0 0 0 0.9", "<": "0 0 0 -0.9"}
    orders = []
    for key in "<A>>A>AU>AAA>A":
        orders += probe.do("buttons", buttons[key]) + probe.do("buttons", buttons[key]) + probe.do("buttons 0 0 0 0")
    assert orders == [("pair", '{"code":"922001"}')]
    probe.do("paired 403 {}")
    assert "wrong" in probe.view["main"][0]
    assert probe.do("paired 200", '{"token": "new"}') == [("keep", "http://127.0.0.1:8765#token=new")]
    assert probe.wait() + probe.do("opened") == [DIAL, CLIENT["hello"] | {"token": "new"}]
    probe.get("welcome")
    probe.get("cloud")
    probe.play(0.1)
    assert (probe.view["link"], probe.view["particles"]) == ("open", 0)


@pytest.mark.parametrize(
    ("address", "token"),
    [("http://127.0.0.1:8765/", "new"), ("http://127.0.0.1:8765/#token=own", "own"), ("http://127.0.0.1:876", None)],
)
def test_a_kept_pairing_is_offered_to_its_own_address_alone(probe, address, token):
    orders = probe.do("restart", address) + probe.wait() + probe.do("opened")
    assert [order["token"] for order in orders[1:]] == [token] * bool(token)


def test_the_next_session_of_a_lab_day_inherits_no_cloud_and_no_picture(probe):
    probe.join("kind")
    probe.do("binary", BINARY["cloud"]["hex"])
    probe.do("binary", BINARY["picture"]["hex"])
    probe.play(1)
    assert probe.view["particles"] and probe.view["card"][0] == {"example": "dog-1"}
    probe.get("ready", step=0, phase="waiting", action=None, demo=None, prompt="Rest for a moment.")
    assert types(probe.play(2)) == ["shown"]
    assert (probe.view["main"], probe.view["particles"]) == (["Rest for a moment."], 0)
    probe.get("kind")
    assert types(probe.play(1)) == ["shown"]
    assert not probe.view["particles"] and probe.view["card"][0] == "Only an example"


@pytest.mark.parametrize(
    ("link", "url"),
    [
        (" https://192.168.1.20:8765/#token=a ", "wss://192.168.1.20:8765/ws"),
        ("http://[::1]:9#token=a", "ws://[::1]:9/ws"),
        ("http://127.0.0.1:8765", None),
        ("127.0.0.1:8765/#token=a", None),
        ("http://#token=a", None),
        ("", None),
    ],
)
def test_only_a_whole_link_is_dialled(probe, link, url):
    assert probe.do("connect", link) + probe.wait() == ([("connect", url)] if url else [])


def test_speaking_without_a_microphone_says_so(probe):
    probe.join("cloud")
    assert probe.do("speak on") + probe.do("speak off") == []
    assert any("microphone" in line for line in probe.view["main"])


def test_a_microphone_that_falls_silent_is_reopened_but_never_in_a_blackout_and_not_on_every_frame(probe):
    frames = [(1, 0, 0), (0, 0, 0.9), (1, 0, 1), (0, 1, 2.5), (0, 0, 2.6), (0, 0, 5), (0, 0, 5.7)]
    frames += [(1, 0, 6), (0, 0, 7.1)]
    assert [time_s for heard, busy, time_s in frames if probe.ask("watch", heard, busy, time_s)] == [2.6, 5.7, 7.1]


def test_the_stick_asks_for_a_missed_cue_again_and_withdraws_a_word_that_is_being_heard(probe):
    probe.join(can_miss=True)
    assert probe.do("undo") == [{"type": "missed", "step": 4}]
    hint = probe.view["main"][-1]
    probe.get("ready", phase="listening", undoable=3)
    assert probe.do("undo") == [{"type": "correct", "trial": 3, "text": None}]
    assert [line.rpartition(": ")[2] for line in (hint, probe.view["main"][-1])] == [WORDS["missed"], WORDS["cancel"]]


def test_the_words_give_the_claim_beside_its_chance_and_never_round_to_certainty(probe):
    probe.join("kind")
    probe.do("binary", BINARY["picture"]["hex"])
    assert probe.view["mark"] == ["SIMULATED"]
    assert probe.view["main"][:2] == ["An animal, >99%", "Perhaps a dog"]
    listed = ["caffè ☕🍵: <0.1%", "From 2 imaginings", "apple, cup, dog, guitar"]
    assert probe.view["card"] == [
        {"example": "dog-1"},
        "Only an example",
        "an animal: >99%",
        "50% without EEG",
        *listed,
    ]
    assert probe.do("drop") == [CLIENT["drop"]]

    guess = SERVER["kind"]["guess"]
    concept = {"name": "a dog", "probability": 0.625, "chance": 0.25, "example": None}
    probe.get("kind", guess=guess | {"claim": guess["claim"] | concept})
    assert probe.view["main"][:2] == ["A dog, 63%", "Say what you imagined."]
    assert probe.view["card"] == [{"picture": "dog-1"}, "Best guess", "a dog: 63%", "25% without EEG", *listed]

    probe.get("cloud", language="it")
    assert (probe.view["mark"], probe.view["main"][0]) == (["SIMULATO"], "Troppo debole per dirlo")
    assert probe.do("drop") == []
    probe.get("cloud", language="de", captions={"fog": "Zu schwach"})
    assert (probe.view["mark"], probe.view["main"][0]) == (["SIMULATED"], "Zu schwach")


def test_a_cue_is_shown_with_nothing_else(probe):
    probe.join("rating", phase="cue", prompt="", cue="dog", duration_s=1)
    assert (probe.view["main"], probe.view["card"]) == (["dog"], [])


def test_a_viewing_trial_is_shown_from_the_first_frame_that_has_its_picture(probe):
    probe.join()
    step = {"step": 5, "phase": "preview", "prompt": "", "pictures": ["dog-1"], "duration_s": 4}
    assert probe.get("rating", **step) + probe.play(1) == []
    probe.do("binary", BINARY["picture"]["hex"])
    assert probe.play(1) == [{"type": "shown", "step": 5, "time_s": 2.025} | TIMED]
    assert probe.view["main"] == [{"picture": "dog-1"}]
