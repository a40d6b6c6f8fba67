"""A start-up guide in words."""

from collections.abc import Sequence

from steadyline.messages import Message, msg
from steadyline.startup.guide import Guide

_TIE = 0.05  # a smaller difference from the plain mean curve is chance, on so few test batches
_LEAST_HELD = 0.8  # by a band that is drawn for 90 %


def is_sound(guide: Guide) -> bool:
    """Whether, on the test batches, the band held and the curve was at least as good as the plain mean."""
    own, plain = guide.score(guide.best.method), guide.score("mean")
    if own is None or plain is None or guide.tested < 2:
        return False
    return own.held >= _LEAST_HELD and own.rmse <= (1 + _TIE) * plain.rmse


def verdict(guide: Guide) -> Message:
    own, plain = guide.score(guide.best.method), guide.score("mean")
    if own is None or plain is None or guide.tested < 2:
        return msg(
            "The reference for “{name}” rests on too few batches to be tested: treat its band as rough.",
            name=guide.signal,
        )
    miss = f"{own.rmse:.3g} {guide.unit}".strip()
    held = msg("Its band held {held:.0%} of the points of the last {n} batches.", held=own.held, n=guide.tested)
    if own.held < _LEAST_HELD:
        held = msg("{said} {held}", said=held, held=msg("It is drawn for 90%, so treat it as too narrow."))
    if own.rmse > (1 + _TIE) * plain.rmse:
        said = msg(
            "The reference for “{name}” is typically off by {miss}, no better than the plain mean curve.",
            name=guide.signal,
            miss=miss,
        )
    elif own.rmse >= (1 - _TIE) * plain.rmse:
        said = msg(
            "The reference for “{name}” is typically off by {miss}, about the same as the plain mean curve.",
            name=guide.signal,
            miss=miss,
        )
    elif guide.adapted:
        said = msg(
            "Given {conditions}, the reference for “{name}” is typically off by {miss}, "
            "{gain:.0%} less than the plain mean curve.",
            conditions=[condition.name for condition in guide.adapted.conditions],
            name=guide.signal,
            miss=miss,
            gain=1 - own.rmse / plain.rmse,
        )
    else:
        said = msg(
            "The reference for “{name}” is typically off by {miss}, {gain:.0%} less than the plain mean curve.",
            name=guide.signal,
            miss=miss,
            gain=1 - own.rmse / plain.rmse,
        )
    return msg("{said} {held}", said=said, held=held)


def notes(guides: list[Guide], given: dict[str, float], learners: Sequence[str], used: int) -> list[Message]:
    told = [msg("The reference is learnt from {n} batches.", n=used)]
    if learners and not guides[0].score(learners[0]):
        told.append(msg("There are too few batches to train the LSTM, Holt-Winters or Seq2Seq."))
    for guide in guides:
        if guide.adapted and not given:
            told.append(
                msg(
                    "“{name}”: the downloaded reference is for a batch whose initial conditions are not known, "
                    "so its band is wider.",
                    name=guide.signal,
                )
            )
        if given and not guide.adapted:
            told.append(
                msg("“{name}”: the given initial conditions did not help, and were not used.", name=guide.signal)
            )
        told += guide.unfamiliar(given)
    return told
