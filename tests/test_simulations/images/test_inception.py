"""Local weights, with random ones in place of the download."""

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

import simulations as sim
from simulations.metrics import inception
from simulations.studies.identify.fingerprint import Fingerprint

timm = pytest.importorskip("timm")


@pytest.fixture(scope="module")
def network():
    return timm.create_model(inception.MODEL).eval()


def features_from(weights, folder):
    save_file(weights, file := folder / "model.safetensors")
    return sim.InceptionFeatures(75, str(file))


def test_the_models_own_file_is_loaded_whole(network, tmp_path):
    loaded = features_from(network.state_dict(), tmp_path).load().state_dict()
    assert len(loaded) > 500
    assert all(torch.equal(tensor, network.state_dict()[name]) for name, tensor in loaded.items())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda _: timm.create_model("test_resnet").state_dict(), "has 0 of its 470 tensors"),
        (lambda own: {k: v for k, v in own.items() if "7c" not in k}, "of its 470 tensors"),
        (lambda own: own | {"Conv2d_1a_3x3.conv.weight": torch.ones(1)}, "has 469 of"),
    ],
    ids=["another model", "a part", "another shape"],
)
def test_another_models_file_is_refused(network, change, message, tmp_path):
    features = features_from(change(network.state_dict()), tmp_path)
    with pytest.raises(ValueError, match=message):
        features(np.zeros((2, 784), np.uint8))


def test_stored_results_follow_timms_version(monkeypatch):
    metric = sim.FID()
    before = Fingerprint(metric).digest
    assert Fingerprint(sim.FID()).digest == before
    monkeypatch.setattr(inception.metadata, "version", lambda _: "0.1")
    assert Fingerprint(sim.FID()).digest != before
    with pytest.raises(ValueError, match="same version"):
        metric.features.load()


def test_features_must_be_a_row_for_each_image():
    images = sim.ImageSet.from_arrays(np.random.default_rng(0).integers(0, 256, (50, 784)))
    with pytest.raises(ValueError, match=r"must have shape \(10, d\), got \(784, 10\)"):
        sim.FID(np.transpose, 10)(images, images)
