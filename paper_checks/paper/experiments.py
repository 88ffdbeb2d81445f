"""What Section 4 says of its own experiments."""

import itertools
import math

from paper_checks.cases import check_agreement, check_witness
from paper_checks.finding import Finding, Trial, all_of, claim
from simulations.experiments.images import IMAGE_STUDIES

_BATCH = 64


@claim(
    "experiment-blocks",
    "With 4% pollution and K = 4, fewer than half of a batch's blocks hold an outlier.",
    is_ours=True,
    where="Section 4.2",
    reading="Random blocks of a polluted batch of 64, of which 4% is 2.56 images. The theory "
    "needs this; the paper appeals to it only for Tables 4 to 6.",
    errata=("E21",),
)
def spoilt_blocks(trial: Trial) -> Finding:
    parts = {}
    for outliers in 2, 3:
        spoilt = sum(
            len({row // 16 for row in rows}) >= 2
            for rows in itertools.combinations(range(_BATCH), outliers)
        )
        parts[f"{outliers} outliers"] = check_witness(
            "The chance that half of the blocks or more are spoilt",
            spoilt / math.comb(_BATCH, outliers),
            0,
        )
    return all_of(parts)


@claim(
    "experiment-text",
    "Section 4.3 quotes Table 1, and says how much of the data K = 24 uses.",
    where="Section 4.3 against Table 1",
    reading="The text gives the WGAN's FID as 78.32, and the share as 3/64.",
    errata=("E22",),
    from_reading=True,
)
def text_against_table(trial: Trial) -> Finding:
    table = [wgan for _, wgan in IMAGE_STUDIES["table-1"].printed.values()]
    nearest = min(table, key=lambda value: abs(value - 78.32))
    return all_of(
        {
            "FID": check_agreement(
                f"78.32 against the table's nearest, {nearest}", 78.32, nearest, 0.005
            ),
            "Share": check_agreement("3 against the images in one block", 3, _BATCH // 24, 0),
        }
    )
