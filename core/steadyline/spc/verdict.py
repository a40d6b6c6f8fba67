"""A quality study in one sentence."""

from steadyline.messages import Message, msg
from steadyline.spc.options import CAPABLE
from steadyline.spc.stage import Stage


def concern(stage: Stage) -> tuple[bool, bool, float]:
    """Sorts the stage that most needs attention first: one with limits, not fine, with the lowest Ppk."""
    ppk = stage.capability.indices.get("ppk")
    return ppk is None, fine(stage), ppk.value if ppk else 0


def fine(stage: Stage) -> bool:
    ppk = stage.capability.indices.get("ppk")
    return stage.unstable is None and (ppk is None or ppk.value >= CAPABLE)


def verdict(column: str, stages: list[Stage]) -> Message:
    """The first of `stages` is judged, and on its Ppk, which is what the customer received."""
    stage, brands = stages[0], len({each.brand for each in stages})
    if stage.name is None:
        what = msg("“{name}”", name=column)
    elif brands > 1 and stage.capability.indices:
        what = msg("“{name}” ({stage}, the weakest of {n})", name=column, stage=stage.name, n=brands)
    else:
        what = msg("“{name}” ({stage})", name=column, stage=stage.name)
    indices = stage.capability.indices
    if not indices:
        if stage.unstable:
            return msg("{what} is not stable: {reason}.", what=what, reason=stage.unstable)
        return msg("{what} is stable. Give its specification limits to see whether it is capable.", what=what)
    ppk = indices["ppk"]
    figures = msg("Ppk {ppk:.2f} overall, Cpk {cpk:.2f} short-term", ppk=ppk.value, cpk=indices["cpk"].value)
    if stage.unstable:
        return msg(
            "{what} is not stable: {reason}. So its indices describe only the past: {figures}.",
            what=what,
            reason=stage.unstable,
            figures=figures,
        )
    if ppk.low >= CAPABLE:
        return msg("{what} is stable and capable: {figures}.", what=what, figures=figures)
    if ppk.value >= CAPABLE:
        return msg(
            "{what} is stable and looks capable, but more data is needed to be sure: {figures}.",
            what=what,
            figures=figures,
        )
    if ppk.value >= 1:
        return msg("{what} is stable, but short of the usual aim of 1.33: {figures}.", what=what, figures=figures)
    return msg("{what} is stable, but not capable of its limits: {figures}.", what=what, figures=figures)
