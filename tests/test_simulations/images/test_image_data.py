import gzip
import hashlib
import struct

import numpy as np
import pytest

import simulations as sim
from simulations.data.images import reading

IMAGES = np.random.default_rng(0).integers(0, 256, (50, 28, 28), dtype=np.uint8)
LABELS = np.repeat(np.arange(10, dtype=np.uint8), 5)
FILES = {
    "train-images-idx3-ubyte": IMAGES,
    "train-labels-idx1-ubyte": LABELS,
    "t10k-images-idx3-ubyte": IMAGES[:7],
}


def idx(array):
    return struct.pack(f">{array.ndim + 1}I", 0x800 + array.ndim, *array.shape) + array.tobytes()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "idx").mkdir()
    for stem, array in FILES.items():
        (tmp_path / f"idx/{stem}.gz").write_bytes(gzip.compress(idx(array)))
    return tmp_path / "idx"


def test_every_format_gives_the_same_images(folder, tmp_path):
    for stem, array in FILES.items():
        (tmp_path / stem.replace("-idx", ".idx")).write_bytes(idx(array))
    np.savez(tmp_path / "keras.npz", x_train=IMAGES, y_train=LABELS, x_test=IMAGES[:7])
    np.savez(
        tmp_path / "floats.npz", images=IMAGES[:, None] / 255, labels=LABELS, test=IMAGES[:7] * 1.0
    )
    for path in folder, tmp_path, tmp_path / "keras.npz", tmp_path / "floats.npz":
        read = sim.read_images(path)
        assert np.array_equal(read.train, IMAGES.reshape(50, 784))
        assert np.array_equal(read.test, read.train[:7])
        assert np.array_equal(read.of_class(3), read.train[15:20])


def test_a_sorted_array_is_split_at_random():
    split = sim.ImageSet.from_arrays(
        np.arange(100, dtype=np.uint8).repeat(784).reshape(100, 784), np.arange(100)
    )
    assert sorted([*split.train[:, 0], *split.test[:, 0]]) == list(range(100))
    assert np.array_equal(split.labels, split.train[:, 0])
    assert np.ptp(split.test[:, 0]) > 60


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"<html>Not found</html>", "Not a gzipped file.*good copy"),
        (gzip.compress(idx(IMAGES))[:-40], "ended before.*good copy"),
        (gzip.compress(idx(IMAGES)[:-1]), "promises 39,200 bytes"),
        (gzip.compress(idx(LABELS)), "no IDX file of 28 × 28 images"),
        (gzip.compress(struct.pack(">4I", 0x803, 2**31, 28, 28)), "limit is 1 GiB"),
        (b"", "cannot be read"),
        (None, "give the folder that holds"),
    ],
    ids=["page", "cut", "short", "labels", "huge", "empty", "missing"],
)
def test_a_bad_file_is_named(folder, content, message):
    file = folder / "train-images-idx3-ubyte.gz"
    file.unlink() if content is None else file.write_bytes(content)
    with pytest.raises(ValueError, match=f"train-images-idx3-ubyte.*{message}"):
        sim.read_images(folder)


def test_bad_arrays(tmp_path):
    np.save(tmp_path / "normalised.npy", IMAGES / 127.5 - 1)
    np.save(tmp_path / "objects.npy", np.array([{}]))
    np.savez(tmp_path / "unnamed.npz", IMAGES)
    messages = {
        "normalised.npy": "undo any",
        "objects.npy": "cannot be read",
        "unnamed.npz": "named images",
        "none.npy": "does not exist",
    }
    for name, message in messages.items():
        with pytest.raises(ValueError, match=message):
            sim.read_images(tmp_path / name)


def test_downloads_are_checked_kept_and_repaired(folder, tmp_path, monkeypatch):
    digests = {
        stem: hashlib.md5((folder / f"{stem}.gz").read_bytes()).hexdigest() for stem in FILES
    }
    monkeypatch.setitem(reading.SOURCES, "mnist", ("MNIST", folder.as_uri(), digests))
    cache, name = tmp_path / "cache", "t10k-images-idx3-ubyte.gz"
    sim.download_images("mnist", cache)
    (cache / "mnist" / name).write_bytes(b"cut short")
    (folder / "train-images-idx3-ubyte.gz").unlink()
    assert len(sim.download_images("mnist", cache).test) == 7
    (folder / name).write_bytes(b"another file")
    (cache / "mnist" / name).unlink()
    with pytest.raises(ValueError, match=r"checksum is wrong.*--mnist"):
        sim.download_images("mnist", cache)


def polluted_rows(batches=2000, **options):
    pollution = sim.BatchPollution(sim.ParetoNoise(), **options)
    return pollution.contaminate(np.zeros((64 * batches, 1)), 0).reshape(batches, 64) > 0


def test_half_the_batches_get_the_share_on_average():
    counts = polluted_rows(share=0.04).sum(axis=1)
    assert set(counts) == {0, 2, 3}
    assert (counts > 0).mean() == pytest.approx(0.5, abs=0.03)
    assert counts[counts > 0].mean() == pytest.approx(2.56, abs=0.05)


@pytest.mark.parametrize(("block_share", "expected"), [(0.3, 2), (0.5, 4)])
def test_pollution_stays_in_its_blocks(block_share, expected):
    spoilt = (
        polluted_rows(share=0.13, blocks=8, block_share=block_share).reshape(-1, 8, 8).any(axis=2)
    )
    assert set(spoilt.sum(axis=1)) == {0, expected}
    assert spoilt.mean(axis=0) == pytest.approx(expected / 16, abs=0.03)
    with pytest.raises(ValueError, match="cannot hold"):
        polluted_rows(share=0.6, blocks=8, block_share=block_share)
