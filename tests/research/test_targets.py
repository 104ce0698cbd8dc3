"""The target spaces, against the catalogue's encoder, timm and SpikingJelly's own networks.

No trained SEW-ResNet-18 is at hand, so the checkpoints are seeded ones.
"""

import re
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from scipy.spatial.distance import cosine
from scipy.stats import pearsonr

from dreamwalking.base.errors import InputError
from dreamwalking.research.targets import embed, jobs
from dreamwalking.research.targets.agreement import agreement_of
from dreamwalking.research.targets.embed import embed_targets
from dreamwalking.research.targets.resnet import MODEL, load_resnet
from dreamwalking.research.targets.spec import parse_target
from dreamwalking.retrieval.encoder import embed_crops, pixels_of
from dreamwalking.retrieval.encoder_spec import EncoderSpec
from dreamwalking.retrieval.pictures import crop, decode
from dreamwalking.tests.needs import dev_group

dev_group("spikingjelly")

import timm
from spikingjelly.activation_based import functional, layer, neuron
from spikingjelly.activation_based.model.sew_resnet import sew_resnet18, sew_resnet34

from dreamwalking.research.targets.conversion import SignedIFNode

SMALL = np.random.default_rng(0).integers(0, 256, (2, 48, 48, 3), np.uint8)
"""SEW networks take any size, and small pictures keep these tests short."""


@cache
def seeded(kind, steps=4, join="ADD", tau=2.0):
    """SpikingJelly's own network, with batch norms that make its neurons fire."""
    torch.manual_seed(0)
    options = {"LIFNode": {"tau": tau}, "IFNode": {}, "PSN": {"T": steps}}[kind]
    network = sew_resnet18(cnf=join, spiking_neuron=getattr(neuron, kind), **options)
    functional.set_step_mode(network, "m")
    for module in network.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = None
            torch.nn.init.uniform_(module.weight, 1, 2)
    with torch.no_grad():
        network(pixels_of(SMALL, "cpu").repeat(steps, 1, 1, 1, 1))
    return network.eval()


def own_features(network, steps, offsets=0):
    """What reaches the network's classifier, averaged over the steps."""
    seen = []
    with torch.no_grad(), network.fc.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0].mean(0))):
        for pixels in pixels_of(SMALL, "cpu").split(1):
            functional.reset_net(network)
            network(pixels.repeat(steps, 1, 1, 1, 1) + offsets)
    features = torch.cat(seen).numpy()
    assert (features[0] != features[1]).mean() > 0.2, "its neurons must fire, and tell the pictures apart"
    return features


@pytest.fixture
def file(tmp_path):
    yield tmp_path / "net.pth"
    (tmp_path / "net.pth").unlink(missing_ok=True)


def read(file, saved, family="sew"):
    torch.save(saved, file)
    target = parse_target(f"{family}:{file}")
    return jobs.sew_features(target, SMALL)[0], jobs.sew_reading(target)


@pytest.fixture(scope="module")
def crops(shared):
    paths = sorted((shared / "data/photos").glob("*/*"))[7::160]
    return np.stack([crop(decode(path.read_bytes())) for path in paths])


@pytest.fixture(scope="module")
def embedded(crops, tmp_path_factory):
    path = tmp_path_factory.mktemp("sew") / "net.pth"
    torch.save(seeded("LIFNode").state_dict(), path)
    names = ["spiking:12", "dinov2:8", "resnet18", "sew", "dinov2:cls", "spiking:3"]
    targets = [parse_target(f"sew:2:{path}" if name == "sew" else name) for name in names]
    progress = []
    results = embed_targets(targets, crops, lambda *step: progress.append(step))
    assert [step[1:] for step in progress] == [(0, 5), (4, 5), (5, 5)] * 3, "one pass serves each family"
    return dict(zip(names, results, strict=True))


def test_dinov2_targets_are_the_catalogues_vectors_at_their_own_scale(crops, embedded):
    catalogue = embed_crops(EncoderSpec(), crops[:2])
    for name, vectors in (("dinov2:cls", catalogue.cls), ("dinov2:8", catalogue.middle)):
        features = embedded[name].features[:2]
        lengths = np.linalg.norm(features, axis=1, keepdims=True)
        np.testing.assert_allclose(features / lengths, vectors, atol=1e-3)
        assert features.dtype == np.float32 and not np.allclose(lengths, 1, atol=0.01)


def test_resnet18_gives_timms_features_and_classes(crops, embedded):
    reference = timm.create_model(MODEL.removeprefix("timm/")).eval()
    reference.load_state_dict(load_resnet().weights)
    with torch.no_grad():
        features = reference.forward_head(reference.forward_features(pixels_of(crops, "cpu")), pre_logits=True)
        np.testing.assert_allclose(embedded["resnet18"].features, features, atol=1e-2)
        assert jobs.resnet_features([], crops)[1].tolist() == reference.fc(features).argmax(1).tolist()
    assert embedded["resnet18"].agreement is None


def test_the_conversion_nears_the_original_with_more_steps(embedded):
    short, long = embedded["spiking:3"].agreement, embedded["spiking:12"].agreement
    assert (short.steps, long.steps) == (3, 12)
    assert short.cosine < 0.8 < 0.88 < long.cosine < 0.999
    assert short.correlation < long.correlation and short.top1 < long.top1
    assert embedded["spiking:12"].features.mean() == pytest.approx(embedded["resnet18"].features.mean(), rel=0.3)


def test_spiking_features_depend_on_neither_the_other_pictures_nor_the_other_targets(crops, embedded):
    alone = jobs.resnet_features([3], crops[2:3])[2]
    np.testing.assert_allclose(alone[0], embedded["spiking:3"].features[2], atol=1e-5)


@pytest.mark.parametrize(
    ("currents", "spikes"),
    [([0.3] * 6, [0, 1, 0, 0, 1, 0]), ([1, -1, -1, 1, 1], [1, -1, 0, 0, 1]), ([-2, -2], [0, 0]), ([5, 5], [1, 1])],
)
def test_a_neuron_rounds_its_charge_and_takes_back_only_what_it_sent(currents, spikes):
    node = SignedIFNode()
    assert [node(torch.tensor([float(current)])).item() for current in currents] == spikes


def test_agreement_matches_scipy_and_counts_a_silent_feature_as_none():
    original, noise = np.random.default_rng(0).random((2, 20, 6))
    spiking = original + noise
    spiking[:, 0] = original[:, 1] = 0
    found = agreement_of(8, spiking, original, np.arange(20) < 5)
    assert found.cosine == pytest.approx(1 - np.mean([*map(cosine, spiking, original)]))
    assert found.correlation == pytest.approx(pearsonr(spiking[:, 2:], original[:, 2:]).statistic.sum() / 5)
    assert found.top1 == 0.25


def test_a_checkpoints_features_come_with_how_it_was_read(embedded):
    assert embedded["sew"].features.shape == (5, 512)
    assert "T = 2, as asked" in embedded["sew"].reading


def test_a_bare_state_dict_runs_as_lif_and_says_what_was_assumed(file):
    features, reading = read(file, seeded("LIFNode").state_dict())
    np.testing.assert_allclose(features, own_features(seeded("LIFNode"), 4), atol=1e-6)
    assert "tau = 2, threshold 1 and reset to 0, all assumed; T = 4, assumed; ADD connections, assumed" in reading


def test_a_training_checkpoints_arguments_are_used(file):
    network = seeded("LIFNode", 3, "IAND", 1.5)
    weights = {f"module.{key}": value for key, value in network.state_dict().items()}
    features, reading = read(file, {"net": weights, "epoch": 3, "args": Namespace(T=3, tau=1.5, cnf="IAND")})
    np.testing.assert_allclose(features, own_features(network, 3), atol=1e-6)
    assert reading.count("from the saved arguments") == 3


def test_if_neurons_and_steps_can_be_asked_for(file):
    features, _ = read(file, {"state_dict": seeded("IFNode").state_dict(), "args": {"T": 4}}, "sew-if:6")
    np.testing.assert_allclose(features, own_features(seeded("IFNode"), 6), atol=1e-6)


def test_psn_neurons_and_their_steps_come_from_the_weights(tmp_path):
    path = tmp_path / "psn.safetensors"
    save_file(seeded("PSN", 3).state_dict(), path)
    features = jobs.sew_features(parse_target(f"sew:{path}"), SMALL)[0]
    np.testing.assert_allclose(features, own_features(seeded("PSN", 3), 3), atol=1e-6)
    for family, message in (("sew:4", "T = 3 only"), ("sew-if", "has PSN neurons")):
        with pytest.raises(InputError, match=message):
            jobs.sew_reading(parse_target(f"{family}:{path}"))


def test_the_sew_authors_layout_runs_with_their_if_neurons(file):
    weights = {}
    for key, value in seeded("IFNode").state_dict().items():
        key = re.sub(r"(layer.*)\.conv(\d)", r"\1.conv\2.module.0", key)
        key = re.sub(r"(layer.*)\.bn(\d)", r"\1.conv\2.module.1", key)
        weights[key.replace("downsample", "downsample.0.module")] = value
    assert {"layer1.0.conv2.module.1.bias", "layer2.0.downsample.0.module.0.weight", "bn1.bias"} < set(weights)
    features, _ = read(file, {"model": weights, "args": Namespace(T=4, connect_f="add", model="spiking_resnet18")})
    np.testing.assert_allclose(features, own_features(seeded("IFNode"), 4), atol=1e-6)


def test_the_psn_authors_layout_runs_with_their_pooling_and_offsets(file):
    network = deepcopy(seeded("PSN", 3))
    network.maxpool = layer.AvgPool2d(3, 2, 1, step_mode="m")
    offsets = torch.tensor([0.2, -0.1, 0.3]).reshape(3, 1, 1, 1, 1)
    weights = {
        re.sub(r"(sn\d?)\.", r"\1.fc.", key): value.flatten() if key.endswith("bias") else value
        for key, value in network.state_dict().items()
    }
    features, _ = read(file, {"model": weights | {"pe": offsets}})
    np.testing.assert_allclose(features, own_features(network, 3, offsets), atol=1e-6)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: [1, 2], "holds no state dict"),
        (lambda: {"epoch": 3}, "holds no state dict"),
        (lambda: {"conv1.weight": torch.tensor([np.nan])}, "not finite"),
        (lambda: {"conv1.weight": torch.zeros(64, 2, 7, 7)}, "lacks bn1.weight .* misshapen conv1.weight"),
        (lambda: sew_resnet34(cnf="ADD", spiking_neuron=neuron.LIFNode).state_dict(), "unknown layer1.2.conv1"),
        (lambda: seeded("LIFNode").state_dict() | {"sn1.w": torch.zeros(())}, "unknown sn1.w "),
        (lambda: {"net": {"bn1.bias": torch.zeros(64)}, "args": Namespace(cnf="XOR")}, "XOR connections"),
    ],
)
def test_other_networks_are_refused(file, make, message):
    with pytest.raises(InputError, match=message):
        read(file, make())


@pytest.mark.parametrize("kept", [0, 1, 500])
def test_a_damaged_checkpoint_is_refused(file, kept):
    torch.save({"bn1.bias": torch.zeros(640)}, file)
    file.write_bytes(file.read_bytes()[:kept])
    with pytest.raises(InputError, match="is damaged"):
        jobs.sew_reading(parse_target(f"sew:{file}"))


def test_a_checkpoints_code_is_never_run(file):
    class Touches:
        def __reduce__(self):
            return Path.touch, (file.with_name("ran"),)

    with pytest.raises(InputError, match="could run code"):
        read(file, {"model": {}, "more": Touches()})
    assert not file.with_name("ran").exists()


def test_a_network_that_never_fires_is_refused(file, monkeypatch):
    monkeypatch.setattr(embed, "JobProcess", ThreadPoolExecutor)  # spares a second start of torch
    torch.save(seeded("LIFNode").state_dict() | {"bn1.bias": torch.full((64,), -100.0)}, file)
    with pytest.raises(InputError, match=r"every picture the same features.*LIF neurons"):
        embed_targets([parse_target(f"sew:{file}")], SMALL, lambda *_: None)
