"""A network and its test in words."""

import polars as pl

from steadyline.messages import Message, joined, msg

_TIE = 0.03
_LEAST_EXPLAINED = 10  # per cent


def verdict(edges: pl.DataFrame, nodes: pl.DataFrame, deviations: pl.DataFrame | None) -> tuple[Message, list[str]]:
    """Also gives the key parameters that can be relied on.

    Each must beat both baselines on the test rows. That test is of a network learnt from fewer rows, whose links may
    differ, so the causes that are shown must also explain a fair part of it.
    """
    if edges.is_empty():
        return msg(
            "No links were found among the {tags} tags: they vary independently, or there are too few rows.",
            tags=len(nodes),
        ), []
    found = msg(
        "{edges} links among {tags} tags; the data cannot tell the direction of {open}.",
        edges=len(edges),
        tags=len(nodes),
        open=int((~edges["directed"]).sum()),
    )
    if deviations is None or deviations.is_empty():
        return joined(
            found, msg("They are untested: that takes a key parameter, and enough rows to hold some back.")
        ), []
    off = deviations.select(pl.col("network", "setpoint", "recent").mean()).row(0, named=True)
    said = [
        found,
        msg(
            "On unseen rows the predictions of the key parameters are off by {network:.2f} % on average, "
            "against {setpoint:.2f} % for the set-point and {recent:.2f} % for the recent mean.",
            **off,
        ),
    ]
    keys = nodes.filter(role="target")
    better = deviations.filter(pl.col("network") < (1 - _TIE) * pl.min_horizontal("setpoint", "recent"))["key"]
    if beaten := [name for name in keys["name"] if name not in better]:
        said.append(msg("For {names} that is no real gain, so act on it with care.", names=beaten))
    proven = []
    for name, explained in keys.filter(pl.col("name").is_in(better.to_list()))["name", "explained"].rows():
        if explained >= _LEAST_EXPLAINED:
            proven.append(name)
        else:
            said.append(
                msg(
                    "The causes shown explain only {share:.0f} % of the variation of “{name}”, "
                    "so act on them with care.",
                    share=explained,
                    name=name,
                )
            )
    return joined(*said), proven
