"""Reads MNIST and FashionMNIST from IDX or numpy files, and downloads them."""

import gzip
import hashlib
import http.client
import math
import struct
import urllib.request
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from bounds.choices import check_choice
from simulations.data.images.image_set import SIDE, Bytes, ImageSet
from simulations.io.files import prepare_folder, write_atomically

MAX_BYTES = 2**30
_TRAIN, _LABELS, _TEST = (
    "train-images-idx3-ubyte",
    "train-labels-idx1-ubyte",
    "t10k-images-idx3-ubyte",
)
_KEYS = {
    "images": ("images", "x_train"),
    "labels": ("labels", "y_train"),
    "test": ("test", "x_test"),
}
# Each set's title, its address, and the MD5 digest of each file.
SOURCES = {
    "mnist": (
        "MNIST",
        "https://ossci-datasets.s3.amazonaws.com/mnist",
        {
            _TRAIN: "f68b3c2dcbeaaa9fbdd348bbdeb94873",
            _LABELS: "d53e105ee54ea40749a09fcbcd1e9432",
            _TEST: "9fb629c4189551a2d022fa330f9573f3",
        },
    ),
    "fashion": (
        "FashionMNIST",
        "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com",
        {
            _TRAIN: "8d4fb7e6c68d591d4c3dfef9ec88bf0d",
            _LABELS: "25c81989df183df01b3e8a0aad5dffbe",
            _TEST: "bef4ecab320f06d8554ea6380940ec79",
        },
    ),
}


def read_images(path: str | PathLike[str], name: str | None = None) -> ImageSet:
    """Read a set of grey 28 × 28 images from your own files.

    Parameters
    ----------
    path : str or path-like
        A folder of IDX files under MNIST's names, gzipped or not; or a .npy or .npz file. A .npz
        holds `images`, and perhaps `labels` and `test`; or `x_train`, `y_train` and `x_test`.
    name : str, optional
        What captions call the set. By default it is the name of the file or folder.

    Returns
    -------
    ImageSet
        The images. If the files have no test images, a fifth is held out.

    Raises
    ------
    ValueError
        If a file is missing, is damaged, holds more than 1 GiB, or does not hold such images.
    """
    source = Path(path).expanduser()
    name = name or source.stem
    if source.is_dir():
        train, labels, test = (_find(source, stem) for stem in (_TRAIN, _LABELS, _TEST))
        if train is None:
            raise ValueError(f"{source} has no {_TRAIN}(.gz); give the folder that holds that file")
        arrays: list[Any] = [_idx(train, 3), labels and _idx(labels, 1), test and _idx(test, 3)]
    elif source.suffix.lower() in (".npy", ".npz") and source.exists():
        arrays = _numpy_arrays(source)
    else:
        found = "is neither" if source.exists() else "does not exist"
        raise ValueError(f"give a folder of IDX files, or a .npy or .npz file; {source} {found}")
    try:
        return ImageSet.from_arrays(arrays[0], arrays[1], arrays[2], name)
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None


def _find(folder: Path, stem: str) -> Path | None:
    """Some unpackers turn the hyphen before "idx" into a dot."""
    names = [base + end for base in (stem, stem.replace("-idx", ".idx")) for end in (".gz", "")]
    return next((folder / name for name in names if (folder / name).is_file()), None)


@contextmanager
def _naming_damage(file: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, ValueError, struct.error, zlib.error, zipfile.BadZipFile) as error:
        raise ValueError(
            f"{file} cannot be read ({error}); replace it with a good copy, of plain numbers"
        ) from None


def _idx(file: Path, axes: int) -> Bytes:
    with _naming_damage(file), (gzip.open if file.suffix == ".gz" else open)(file, "rb") as stream:
        magic, *shape = struct.unpack(f">{axes + 1}I", stream.read(4 * axes + 4))
        if magic != 0x800 + axes or shape[1:] not in ([], [SIDE, SIDE]):
            raise ValueError(f"it is no IDX file of {'labels' if axes == 1 else '28 × 28 images'}")
        size = _within_limit(math.prod(shape))
        content = stream.read(size + 1)
        if len(content) != size:
            raise ValueError(f"its header promises {size:,} bytes, and it has {len(content):,}")
        return np.frombuffer(content, np.uint8).reshape(shape)


def _within_limit(size: int) -> int:
    if size > MAX_BYTES:
        raise ValueError(f"it holds {size:,} bytes, and the limit is 1 GiB")
    return size


def _numpy_arrays(file: Path) -> list[Bytes | None]:
    with _naming_damage(file), file.open("rb") as stream:
        _within_limit(file.stat().st_size)
        loaded = np.load(stream, allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return [loaded, None, None]
        _within_limit(sum(member.file_size for member in loaded.zip.infolist()))
        arrays = [next((loaded[k] for k in keys if k in loaded), None) for keys in _KEYS.values()]
    if arrays[0] is None:
        raise ValueError(f"{file} needs an array named images or x_train, got {loaded.files}")
    if unused := set(loaded.files) - {"y_test", *(key for keys in _KEYS.values() for key in keys)}:
        raise ValueError(
            f"{file} has arrays that would go unused, {sorted(unused)}; name them images, labels "
            "and test"
        )
    return arrays


def download_images(name: str, cache: str | PathLike[str] = "~/.cache/momgan") -> ImageSet:
    """Load MNIST or FashionMNIST, and first download any file that is missing or damaged.

    Parameters
    ----------
    name : {"mnist", "fashion"}
        Which set.
    cache : str or path-like, default "~/.cache/momgan"
        The files are kept here, in a folder for each set.

    Returns
    -------
    ImageSet
        The training images with their labels, and the test images.

    Raises
    ------
    ValueError
        If a download fails or has the wrong checksum. The message says where to put your own copy.
    """
    check_choice("name", name, *SOURCES)
    title, address, digests = SOURCES[name]
    folder = prepare_folder(Path(cache) / name, [])
    for stem, digest in digests.items():
        file, url = folder / f"{stem}.gz", f"{address}/{stem}.gz"
        if file.exists() and _md5(file.read_bytes()) == digest:
            continue
        try:
            with urllib.request.urlopen(url, timeout=60) as response:
                content = response.read(MAX_BYTES)
            if _md5(content) != digest:
                raise OSError("its checksum is wrong")
        except (OSError, http.client.HTTPException) as error:
            raise ValueError(
                f"{url} could not be downloaded ({error}); put the file in {folder}, or give your "
                f"own copy with --{name} or read_images"
            ) from None
        write_atomically(file, content)
    return read_images(folder, title)


def _md5(content: bytes) -> str:
    return hashlib.md5(content, usedforsecurity=False).hexdigest()
