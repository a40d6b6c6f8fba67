"""Results kept for as long as their dataset lives, so that a click costs the same on any number of rows."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar, cast
from weakref import WeakKeyDictionary, ref

from steadyline.dataset import Dataset

P = ParamSpec("P")
T = TypeVar("T")


def remembered(function: Callable[Concatenate[Dataset, P], T]) -> Callable[Concatenate[Dataset, P], T]:
    """The other arguments must be hashable, and the result must not refer to the dataset."""
    caches = WeakKeyDictionary[Dataset, Any]()

    @wraps(function)
    def recall(data: Dataset, /, *args: P.args, **kwargs: P.kwargs) -> T:
        if data not in caches:
            weak: Any = ref(data)
            caches[data] = lru_cache(maxsize=64)(lambda *a, **k: function(weak(), *a, **k))
        return cast(T, caches[data](*args, **kwargs))

    return recall
