"""The Inception path on its real weights. `make test-inception` runs this with the extra."""

import numpy as np
import pytest
import timm
import torch
from huggingface_hub import hf_hub_download
from PIL import Image
from sklearn.datasets import load_digits

import simulations as sim
from momgan.cli import main
from simulations.metrics.inception import MODEL

DIGITS = load_digits()
IMAGES = np.pad(DIGITS.images.repeat(3, 1).repeat(3, 2) * 15, ((0, 0), (2, 2), (2, 2))).astype(
    np.uint8
)


def test_features_are_those_of_the_librarys_own_preprocessing():
    network = timm.create_model(MODEL, pretrained=True, num_classes=0).eval()
    config = timm.data.resolve_model_data_config(network) | {
        "crop_pct": 1,
        "interpolation": "bilinear",
    }
    prepare = timm.data.create_transform(**config)
    with torch.inference_mode():
        expected = network(
            torch.stack([prepare(Image.fromarray(x).convert("RGB")) for x in IMAGES[:3]])
        )
    features = sim.InceptionFeatures()(IMAGES[:3].reshape(3, 784))
    assert np.linalg.norm(features - expected.numpy()) < 0.05 * np.linalg.norm(features)


def test_local_weights_give_the_same_features_and_bad_ones_a_message(tmp_path):
    file, rows = hf_hub_download(f"timm/{MODEL}", "model.safetensors"), IMAGES[:2].reshape(2, 784)
    assert np.array_equal(sim.InceptionFeatures(75, file)(rows), sim.InceptionFeatures(75)(rows))
    (tmp_path / "cut.safetensors").write_bytes(b"nothing")
    with pytest.raises(ValueError, match="--weights"):
        sim.InceptionFeatures(75, str(tmp_path / "cut.safetensors")).load()


@pytest.mark.parametrize("metric", [sim.FID, sim.KID])
def test_the_distances_grow_with_the_pollution(metric):
    target = sim.ImageSet.from_arrays(IMAGES)

    class Polluted:
        def __init__(self, fraction):
            self.outliers = sim.Outliers(sim.GaussianNoise(0, 1), fraction=fraction)

        def sample(self, count):
            return self.outliers.contaminate(target.sample(count, 0), 0)

    clean, some, half = (
        metric(sim.InceptionFeatures(75), 200)(Polluted(f), target) for f in (0, 0.2, 0.5)
    )
    assert clean < some < half


def test_the_command(tmp_path):
    np.save(tmp_path / "digits.npy", IMAGES)
    arguments = [
        "--profile",
        "quick",
        "--mnist",
        str(tmp_path / "digits.npy"),
        "--out",
        str(tmp_path),
    ]
    assert main(["images", "blocks-mnist", *arguments]) == 0
    assert set(sim.StudyResult.load(tmp_path / "blocks-mnist").runs.status) == {"ok"}
