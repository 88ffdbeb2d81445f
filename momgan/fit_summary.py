"""What `momgan fit` says of a generator: the rows set aside, the groups kept, and its verdict."""

from simulations import FitReview
from simulations.io.tables.points import named_rows

_MOST_NAMED_GROUPS = 5


def remarks(review: FitReview, has_options: bool) -> list[str]:
    """`has_options` if --method, --blocks or --no-screen stands in the way of --outliers."""
    places = review.data.index.to_numpy()
    n, aside = len(places), places[review.outliers]
    lines = [
        f"W1 is the distance from the fit to the bulk, which is {review.bulk.sum()} of the rows. "
        "Noise is that between two halves of the bulk.",
        f"Set aside {len(aside)} of {n} rows" + (f": {named_rows(aside)}." if len(aside) else "."),
    ]
    groups = review.kept_groups
    for number, group in enumerate(groups[:_MOST_NAMED_GROUPS]):
        count = review.outliers_to_drop(number)
        option = (
            f"--outliers {count}" + ", without --method, --blocks or --no-screen," * has_options
        )
        place = f"{group.distance:,.1f} widths" if group.distance < 1e6 else "very far"
        lines.append(
            f"Kept a distant group, {place} from the rest, with {len(group.rows)} of the rows "
            f"({100 * len(group.rows) / n:.3g}%): {named_rows(places[group.rows])}. "
            + (f"{option} would drop it." if count else "--outliers would not drop it.")
        )
    if len(groups) > _MOST_NAMED_GROUPS:
        lines.append(f"Kept {len(groups) - _MOST_NAMED_GROUPS} more distant groups.")
    measured = (
        f"W1 is {review.distance:.3g} widths along its worst column or axis, where the noise is "
        f"{review.noise:.2g}. A width is the bulk's range from 1% to 99%."
    )
    if not review.is_far:
        caveat = " But it was trained on the distant groups too." * bool(groups)
        return [*lines, f"The fit is close to the bulk: {measured}{caveat}"]
    is_excused = review.bulk.sum() + len(aside) < n
    verdict = (
        "Unless the distant groups are real, it is ruined." if is_excused else "Do not use it."
    )
    return [*lines, f"THE FIT IS FAR FROM THE BULK: {measured} {verdict}"]
