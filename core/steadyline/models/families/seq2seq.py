"""The LSTM encoder-decoder with attention."""

from dataclasses import replace

from steadyline.messages import msg
from steadyline.models.contract import Family, Fit, Problem
from steadyline.models.families import rnn
from steadyline.models.settings import Setting, Values

_TITLE = msg("Seq2Seq")
_DEFAULTS = {"window": 32, "epochs": 60, "rate": 0.005}
SETTINGS = (
    *(replace(each, default=_DEFAULTS.get(each.name, each.default)) for each in rnn.SETTINGS if each.name != "batch"),
    Setting("batch", msg("Rows in a step"), 96, 1, 10_000, sweep=(32, 64, 128, 256), log=True),
)


def _learn(problem: Problem, settings: Values) -> Fit:
    from steadyline.models.encoder_decoder import fit_encoder_decoder

    return fit_encoder_decoder(problem, settings, _TITLE)


FAMILIES = (
    Family(
        "seq2seq",
        _TITLE,
        msg("Forecasts several steps from many tags, and shows which past rows it attends to."),
        _learn,
        SETTINGS,
        order=75,
        needs_order=True,
        forecasts_only=True,
    ),
)
