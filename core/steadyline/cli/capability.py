"""`steadyline capability`: Cp, Cpk, Pp and Ppk."""

from steadyline.cli._input import Batch, DayFirst, File, Time, load
from steadyline.cli._quality import Column, Lower, Steady, Subgroup, Upper
from steadyline.cli._terminal import print_json, print_table, tell
from steadyline.cli._work import AsJson, analyse
from steadyline.errors import SteadylineError
from steadyline.messages import _, msg
from steadyline.spc.options import Limit


def command(
    file: File,
    column: Column,
    lsl: Lower = None,
    usl: Upper = None,
    subgroup: Subgroup = None,
    steady: Steady = False,
    time: Time = None,
    batch: Batch = None,
    day_first: DayFirst = None,
    as_json: AsJson = False,
) -> None:
    """Cp, Cpk, Pp and Ppk with 95 % intervals, and whether the process was stable."""
    import polars as pl

    from steadyline.workflow.quality import Settings

    if lsl is None and usl is None:
        raise SteadylineError(msg("Capability needs a specification limit."), msg("Give --lsl, --usl or both."))
    data = load(file, time=time, batch=batch, day_first=day_first)
    result = analyse(data, Settings(column, (Limit(lsl, usl),), subgroup=subgroup, steady=steady), report=False)
    stage = result.facts["stages"][0]
    indices = stage["indices"]
    if not as_json:
        rows = [(name.capitalize(), *(round(v, 2) for v in index.values())) for name, index in indices.items()]
        headings = [_("Measure"), _("Value"), _("95 % interval, from"), _("95 % interval, to")]
        print(result.verdict)
        print_table(pl.DataFrame(rows, schema=headings, orient="row"))
        return
    tell(result.verdict)
    print_json(
        {name: indices[name]["value"] if name in indices else None for name in ("cp", "cpk", "pp", "ppk")}
        | {
            "intervals": {name: [index["low"], index["high"]] for name, index in indices.items()},
            "stable": stage["unstable"] is None,
            "n": stage["count"],
            "mean": stage["mean"],
            "sd_within": stage["within"],
            "sd_overall": stage["overall"],
            "outside": stage["outside"],
            "verdict": str(result.verdict),
        }
    )
