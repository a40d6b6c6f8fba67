"""All tags at once: a PCA T² and SPE chart that names the tags behind each alarm."""

from dataclasses import dataclass

import polars as pl

from steadyline.charts.downsample import extremes
from steadyline.dataset import Dataset
from steadyline.messages import Message, msg
from steadyline.progress import Progress
from steadyline.result import Result
from steadyline.sources.writing import csv_bytes
from steadyline.spc.options import BAD_BASELINE, require

_CHANCE = 0.01  # normal running stays under this share of rows in alarm
_FAR = 3  # times the limit


@dataclass(frozen=True)
class Settings:
    tags: tuple[str, ...] = ()  # none: every numeric tag that is not ignored
    brand: str | None = None  # each brand is measured from its own usual values
    baseline: float = 30  # the per cent of the rows, from the first, that show normal running
    explained: float = 90  # the per cent of the baseline's variance that the components must hold
    steady: bool = True

    def __post_init__(self) -> None:
        require(0 < self.baseline <= 100, BAD_BASELINE)
        require(0 < self.explained < 100, msg("The variance to explain must be between 0 and 100 per cent."))


def usual_tags(data: Dataset, brand: str | None) -> list[str]:
    return [name for name in data.tags if data.column(name).role != "ignored" and name != brand]


def run(data: Dataset, settings: Settings, progress: Progress) -> Result:
    from steadyline.spc.watch import watch

    progress(0.1, msg("Learning how the tags usually move together"))
    names = list(dict.fromkeys(settings.tags)) or usual_tags(data, settings.brand)
    found = watch(data, names, settings.brand, settings.baseline, settings.explained, settings.steady)
    points, later = found.points, found.points.filter(~pl.col("baseline"))
    alarmed = (points if later.is_empty() else later)["alarm"]
    share = int(alarmed.sum()) / len(alarmed)
    quiet = share <= _CHANCE and not (found.alarms["peak"] > _FAR).any()
    drawn = points[extremes(points["t2"].to_numpy(), points["spe"].to_numpy(), points=1000)]
    return Result(
        "multivariate",
        msg("{n} tags watched together", n=len(found.tags)),
        _verdict(found.alarms, share, quiet),
        quiet,
        found.notes,
        {"points": drawn, "alarms": found.alarms, "blame": found.blame},
        {
            "dated": data.time is not None,
            "tags": found.tags,
            "limits": found.watch.limits.tolist(),
            "components": len(found.watch.patterns.variances),
            "explained": found.watch.explained,
            "baseline": len(points) - len(later),
            "share": share,
        },
        {"alarms.csv": csv_bytes(found.alarms)},
    )


def _verdict(alarms: pl.DataFrame, share: float, quiet: bool) -> Message:
    from steadyline.spc.stage import place

    if quiet:
        return msg("The tags kept to their usual pattern: {share:.1%} of rows alarmed, as chance allows.", share=share)
    return msg(
        "The tags left their usual pattern on {share:.1%} of the rows watched. The gravest alarm began at {place}; "
        "behind it: {tags}.",
        share=share,
        place=place(alarms, 0),
        tags=alarms["tags"][0],
    )
