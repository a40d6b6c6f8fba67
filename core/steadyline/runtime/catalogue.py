"""Views to and from the JSON of a model's manifest."""

from collections.abc import Callable, Mapping
from typing import Any

from steadyline.runtime.filters import Arima, HoltWinters
from steadyline.runtime.views import Lagged, Term, View, Window

_READERS: dict[str, Callable[..., View]] = {
    Lagged.kind: lambda terms: Lagged(tuple(Term(*term) for term in terms)),
    Window.kind: lambda columns, length: Window(tuple(columns), length),
    HoltWinters.kind: HoltWinters,
    Arima.kind: Arima,
}


def stored(view: View) -> dict[str, Any]:
    return {"kind": view.kind, "view": view}


def restored(entry: Mapping[str, Any]) -> View:
    return _READERS[entry["kind"]](**entry["view"])
