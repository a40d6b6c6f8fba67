"""The five simulated cases. The start page lists them, so this module imports nothing heavy."""

from dataclasses import dataclass

from steadyline.messages import Message, msg


@dataclass(frozen=True)
class Case:
    title: Message
    description: Message
    page: str  # the page that it opens on


CASES = {
    "steam": Case(
        msg("Distillery steam (simulated)"),
        msg("Which of 7 tags move the steam state, and how many seconds later."),
        "rank",
    ),
    "redrying": Case(
        msg("Leaf redrying (simulated)"),
        msg("Outlet moisture and temperature from 17 settings, with a range for each prediction."),
        "models",
    ),
    "line": Case(
        msg("Three-stage line (simulated)"),
        msg("How the settings of each stage act on the key parameters, and what to set."),
        "network",
    ),
    "balance": Case(
        msg("Material balance (simulated)"),
        msg("Which batches lost more than they should, and at which stage."),
        "balance",
    ),
    "dryer": Case(
        msg("Tobacco dryer (simulated)"),
        msg("A reference curve for the next batch's start, learnt from earlier batches."),
        "startup",
    ),
}
