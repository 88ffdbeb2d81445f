import numpy as np
import pytest

import bounds

TALK = bounds.Setting(
    n=100, p=20, eps=0.3, responses=5, rank=2, sparsity=4, kappa=2, eigengap=3, noise_variance=8
)
LOG_P, LOG_SUPPORT = np.log(20), np.log(5 * np.e)


@pytest.mark.parametrize(
    ("name", "sampling", "contamination", "combine"),
    [
        ("coordinatewise-median", 0.2, 1.8, sum),
        ("tukey-median", 0.2, 0.09, sum),
        ("mean", 0.2, 0.09, max),
        ("reduced-rank-regression", 1, 0.18, max),
        ("graphical-model", 0.16 * LOG_SUPPORT, 0.36, max),
        ("covariance", 0.2, 0.09, max),
        ("sparse-pca", 0.04 * LOG_SUPPORT / 9, 0.01, max),
        ("regression-depth", 2, 0.18, max),
        ("tv-gan", 0.2, 0.09, max),
        ("js-gan", 0.2, 0.09, sum),
        ("js-gan-relu", 0.2 * LOG_P, 0.09, sum),
        ("js-gan-covariance", 0.2, 0.09, sum),
        ("js-gan-covariance-relu", 0.2 * LOG_P, 0.09, sum),
    ],
)
def test_rates(name, sampling, contamination, combine):
    result = bounds.talk_rate(name, TALK.replace(n=[100, 10**18]))
    np.testing.assert_allclose(result.value, [combine([sampling, contamination]), contamination])
    assert not result.is_guarantee.any()
    assert result.probability is None
    assert "unspecified" in result.caveats[0]


def test_depth_deviation_asks_for_its_constant():
    with pytest.raises(ValueError, match=r"needs C \("):
        _ = bounds.depth_deviation(TALK.replace(delta=0.01)).value
    result = bounds.depth_deviation(TALK.replace(delta=0.01, C=3))
    assert result.value == pytest.approx(3 + np.sqrt(np.log(100) / 200))
    assert result.probability == pytest.approx(0.98)
