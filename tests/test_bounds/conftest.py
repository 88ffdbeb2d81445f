import pytest

import bounds


@pytest.fixture(scope="session")
def base():
    return bounds.Setting(
        n=10**5, p=2, b=1, K=200, n_o=10, r=1, M=1, a=1, B=1, L_D=2, L_G=2, C_p=1, z_norm=1
    ).replace(delta=0.05)
