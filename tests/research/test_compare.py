import json

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from dreamwalking.base.errors import InputError
from dreamwalking.controls.scores import shuffles
from dreamwalking.evaluation.stats.ridge import HeldOutRidge
from dreamwalking.research.compare.measures import Recovery
from dreamwalking.research.stimuli import FolderStimuli, kinship_of
from dreamwalking.retrieval.language import wordnet

WORDS = ["dog", "cat", "horse", "apple", "banana", "pear", "car", "bus", "bicycle", "hammer", "guitar", "chair"]


def recovery(features, count=99, kinship=None):
    size = len(features)
    return Recovery(features, ~np.eye(size, dtype=bool), shuffles(np.zeros(size, int), count), kinship)


def test_every_measure_equals_that_of_scikit_learn_refits():
    rng = np.random.default_rng(0)
    vectors = rng.random((12, 6)) + 3
    features = vectors @ rng.standard_normal((6, 5)) + rng.standard_normal((12, 5))
    kinship, centred = kinship_of(WORDS), vectors - vectors.mean(axis=0)
    units, ridge = centred / np.linalg.norm(centred, axis=1, keepdims=True), Ridge(HeldOutRidge(features).penalty)

    def predict(*held):
        return ridge.fit(np.delete(features, held, 0), np.delete(centred, held, 0)).predict(features[held[0], None])[0]

    margins = np.array([[predict(a, b) @ (units[a] - units[b]) for b in range(12)] for a in range(12)])
    ranks, alone = 1 + (margins < 0).sum(axis=1), np.array([predict(a) for a in range(12)])
    slopes = alone - [np.delete(centred, a, 0).mean(axis=0) for a in range(12)]
    expected = {
        "two_way": (margins > 0).sum() / (12 * 11),
        **{f"top_{k}": np.mean(ranks <= k) for k in (1, 3, 5)},
        "wu_palmer": kinship[np.arange(12), margins.argmin(axis=1)].mean(),
        "correlation": np.mean([np.corrcoef(slopes[:, k], centred[:, k])[0, 1] for k in range(6)]),
        "mse": np.mean((alone - centred) ** 2),
        "normalised_mse": np.mean((alone - centred) ** 2) / centred.var(),
    }
    scores = recovery(features, kinship=kinship).scores(vectors)
    assert {name: each.measure(name).value for name, each in scores.items()} == pytest.approx(expected, rel=1e-4)


def test_small_features_improve_the_raw_error_and_nothing_else():
    rng = np.random.default_rng(1)
    vectors = rng.standard_normal((20, 8))
    decoder = recovery(vectors[:, :4] + rng.standard_normal((20, 4)))
    plain, small = ({n: s.measure(n) for n, s in decoder.scores(v).items()} for v in (vectors, vectors / 1024))
    assert small["mse"].value == pytest.approx(plain["mse"].value / 1024**2)
    assert small["mse"].p == plain["mse"].p < 0.05
    for name in plain.keys() - {"mse"}:
        assert small[name].value == pytest.approx(plain[name].value)


@pytest.mark.parametrize("signal", [0, 1])
def test_two_equally_good_targets_seldom_seem_to_differ(signal):
    differ, values = [], []
    for seed in range(60):
        rng = np.random.default_rng(seed)
        shared = rng.standard_normal((24, 6))
        decoder = recovery(signal * shared + rng.standard_normal((24, 6)), 40)
        one, other = (decoder.two_way(shared + rng.standard_normal((24, 6))) for _ in range(2))
        lead = (one - other).difference()
        differ.append(not lead.low <= 0 <= lead.high)
        values.append(one.by_deal[0])
    assert np.mean(differ) <= 0.1
    assert np.mean(values) > 0.65 if signal else np.mean(values) == pytest.approx(0.5, abs=0.03)


def test_wu_palmer_has_its_textbook_values():
    dog, cat, car = "n02084071", "n02121620", "n02958343"
    assert [wordnet.wu_palmer(dog, other) for other in (dog, cat, car)] == pytest.approx([1, 6 / 7, 0.4])
    assert np.isnan(kinship_of(["baton4", "zorb"])).tolist() == [[False, True], [True, True]]


def test_a_folder_of_pictures_is_matched_by_name_and_then_by_sense(studio, tmp_path):
    (tmp_path / "Dogs").mkdir()
    (tmp_path / "Dogs" / ".DS_Store").write_bytes(b"\0")
    for name in ("Dogs/1.webp", "zorb.webp"):
        (tmp_path / name).write_bytes(studio.catalogue.content(0))
    stimuli = FolderStimuli(tmp_path)
    assert [len(stimuli.pictures(label)) for label in ("Dogs", "n02084071", "Zorb", "cat")] == [1, 1, 1, 0]
    with pytest.raises(InputError, match="not a folder"):
        FolderStimuli(tmp_path / "zorb.webp")


def test_the_command_decodes_an_evoked_geometry_but_claims_nothing_if_the_order_gives_it_away(cli, studio, tmp_path):
    """The peak follows the words' alphabetical order, so the pictures are named to make alike ones neighbours."""
    labels = [f"thing{number:02}" for number in range(16)]
    pictures = tmp_path / "pictures"
    pictures.mkdir()
    for number, label in enumerate(labels):
        word = ["dog", "apple", "car", "hammer"][number // 4]
        source = studio.catalogue.content(studio.catalogue.photos_of(studio.vocabulary.require(word))[0])
        (pictures / f"{label}.webp").write_bytes(source)
    options = "--pictures", pictures, "--target", "dinov2:cls", "--target", "dinov2:3", "--json"
    files = studio.files(tmp_path, [np.repeat(labels, 4).tolist()], "see", evoked_uv=40)
    report, figures = tmp_path / "report.html", tmp_path / "figures"
    result = json.loads(cli("compare", *files, *options, "--report", report, "--figures", figures).stdout)
    assert (result["features"], result["concepts"], result["simulated"]) == ("samples", 16, True)
    for target in result["targets"]:
        assert target["measures"]["two_way"]["value"] > 0.65
        assert target["measures"]["two_way"]["p"] > 0.01
        assert target["confounded"]
    (difference,) = result["differences"]
    one, other = (target["measures"]["two_way"]["value"] for target in result["targets"])
    assert difference["measures"]["two_way"]["value"] == pytest.approx(other - one)
    assert "Confounded" in report.read_text(encoding="utf-8")
    assert "dinov2:3,normalised_mse" in (figures / "simulated-compare.csv").read_text()
    assert "no picture of 16 of the 16" in cli("compare", *files, fails=True).stderr
