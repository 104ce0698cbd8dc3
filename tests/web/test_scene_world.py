"""What the cloud and the solid look like. The tomato is red and the broccoli green, in a world that is neither."""

from playwright.sync_api import expect

from dreamwalking.protocol.state import Verdict


def colours(viewer):
    """Return how many pixels are red, how many green, and how many green left of the middle, once all has settled."""
    viewer.skip(10)
    red, green, blue = viewer.world().transpose(2, 0, 1)
    greens = (green > red + 8) & (green > blue + 8)
    return ((red > 2 * green) & (red > blue + 50)).sum(), greens.sum(), greens[:, :170].sum()


def verdict(outcome, trial, picture):
    return Verdict(trial=trial, outcome=outcome, heard="word", sense="", picture=picture)


def test_the_shape_firms_with_confidence_and_its_rival_shows(script, view):
    scene = view(script.server.link("scene"))
    seen = []
    for trial, (tomato, broccoli) in enumerate([(0.05, 0.04), (0.4, 0.35), (0.9, 0.01)]):
        guess = script.guess(trial, tomato=tomato, broccoli=broccoli)
        script.cloud(guess)
        scene.shows(script.state("cloud", guess=guess))
        scene.until(f"probe.binaries === {trial + 1}")
        seen.append(colours(scene))
    script.solid(2, "tomato")
    scene.shows(script.state("verdict", guess=guess, verdict=verdict("solid", 2, "tomato")))
    scene.until("probe.binaries === 4")
    (fog, _, _), (doubt, _, rival), (sure, _, no_rival), (solid, _, _) = *seen, colours(scene)
    assert fog < 20 < doubt < sure / 2
    assert sure < solid
    assert rival > 20 + 5 * no_rival


def test_a_solid_wears_its_own_texture_and_no_other(script, view):
    scene, guess = view(script.server.link("scene")), script.guess(2, tomato=0.95)
    script.texture(1, "tomato", "lime")
    script.solid(2, "tomato")
    scene.shows(script.state("verdict", guess=guess, verdict=verdict("solid", 2, "tomato")))
    scene.until("probe.binaries === 2")
    red, green, _ = colours(scene)
    assert red > 1000 + 2 * green
    script.texture(2, "tomato", "lime")
    scene.until("probe.binaries === 3")
    assert any(green > 1000 + 2 * red for red, green, _ in (colours(scene) for _ in range(5)))


def test_shapes_may_come_early_or_late_and_one_for_another_trial_is_never_shown(script, view):
    scene = view(script.server.link("scene"))
    old, new = script.guess(1, broccoli=0.95), script.guess(2, tomato=0.95)
    script.cloud(old)
    scene.until("probe.binaries === 1")
    scene.shows(script.state("cloud", guess=new))
    assert colours(scene) == (0, 0, 0)

    script.cloud(new, total=45_000)
    scene.until("probe.binaries === 2")
    script.cloud(old)
    scene.until("probe.binaries === 3")
    red, green, _ = colours(scene)
    assert red > 1000 + 2 * green
    for frame in scene.page.evaluate("probe.frames.slice(-2)"):
        assert max(draw["count"] for draw in frame["draws"] if draw["points"]) == 30_000
        assert frame["uploads"] == 0

    script.cloud(script.guess(2, broccoli=0.95))
    scene.until("probe.binaries === 4")
    red, green, _ = colours(scene)
    assert green > 1000 + 2 * red

    scene.shows(script.state("verdict", guess=new, verdict=verdict("dissolve", 2, None)))
    assert colours(scene) == (0, 0, 0)

    scene.shows(script.state("verdict", guess=new, verdict=verdict("solid", 2, "tomato")))
    script.solid(1, "tomato")
    scene.until("probe.binaries === 5")
    assert colours(scene)[0] < 10
    large = script.solid(2, "tomato", copies=1 + 125_000 // len(script.things["tomato"][1].mesh.faces))
    assert len(large.payload) > 1_500_000
    scene.until(f"probe.frames.at(-1).draws.some(draw => draw.count === {3 * large.header.triangles})")


def test_the_audience_sees_the_scene_and_the_photo_and_has_no_say(script, view):
    guess = script.guess(0, broccoli=0.9)
    script.cloud(guess)
    script.pictures("broccoli", "tomato")
    script.state("cloud", guess=guess, trial=0, action="imagine", can_type=True)
    audience = view(script.server.link("audience"), size=(640, 440))
    page = audience.page
    expect(page.locator("#card img")).to_be_visible()
    expect(page.locator("#mark")).to_have_text("SIMULATED")
    assert colours(audience)[1] > 1000

    script.solid(0, "tomato")
    script.state("verdict", guess=guess, verdict=verdict("given", 0, "tomato"), action="imagine")
    expect(page.locator("#card")).to_have_text("Given, not decoded")
    audience.until("probe.binaries === 4")
    red, green, _ = colours(audience)
    assert red > 1000 + 2 * green

    page.keyboard.press("Space")
    audience.frames()
    assert page.locator("button, input").count() == 0
    assert [message["type"] for message in page.evaluate("probe.sent")] == ["hello"]
