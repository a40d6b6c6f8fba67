"""A first guess at the stages, from the names of the columns. The user sees it in a table before it is used."""

import re
from dataclasses import replace
from itertools import pairwise

from steadyline.balance.stages import MAX_STAGES, Stage
from steadyline.dataset import Dataset


def _words(english: str, chinese: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{english})(?![a-z])|{chinese}", re.IGNORECASE)


_INLET = _words("in|inlet|input|before|feed", "入口|进口|进料|投料|投入|来料|前")
_OUTLET = _words("out|outlet|output|after|product", "出口|出料|产出|成品|后")
_MOISTURE = _words("moisture|moist|pct|mc|humidity", "水分|水份|含水率|%")
_WEIGHT = _words("weight|mass|wt|kg|t|tonnes?|lb", "重量|质量|累计量|累计|千克|公斤|吨")
_ADDED = _words("add|added|water|steam|casing|flavou?r|additive", "加水|加料量|加香量|料液|香精|添加|掺配量|加入|蒸汽")
_REMOVED = _words("removed|sieved?|dust|waste|rejects?|scrap|fines", "筛分|筛出|剔除|废料|碎末|除尘|梗签")
_OTHER = _words("temp|temperature|pressure|speed|time|flow|rate|minutes?", "温度|压力|速度|时间|流量|比例|°|℃")
_BRAND = _words("brand|grade|recipe|product", "牌号|品牌|配方|品种")


def propose_brand(data: Dataset) -> str | None:
    """The column whose name says that it holds the brand, if its values repeat."""
    named = [name for name in data.names if _BRAND.search(name) and name not in (data.batch, data.time)]
    return next((n for n in named if not data[n].dtype.is_float() and 2 * data[n].n_unique() <= len(data)), None)


def propose_stages(data: Dataset) -> list[Stage]:
    """Each outlet weight ends a stage, which starts at the inlet of the same name or else at the weight before."""
    tags = [name for name in data.tags if not _OTHER.search(name) and name != propose_brand(data)]
    moistures = [name for name in tags if _MOISTURE.search(data.column(name).label)]
    masses = [name for name in tags if name not in moistures]
    ends = [name for name in masses if _INLET.search(name) or _OUTLET.search(name)]
    streams = [name for name in masses if name not in ends and (_ADDED.search(name) or _REMOVED.search(name))]
    plain = [name for name in masses if name not in streams and _WEIGHT.search(data.column(name).label)]
    scales = [name for name in masses if name in ends or name in plain]
    stages: dict[str, Stage] = {}
    for inlet, outlet in pairwise(scales):
        if _is_inlet(outlet) and _stem(outlet) != _stem(inlet):
            continue
        name = _stem(outlet) if _stem(outlet) and _stem(outlet) not in stages else outlet
        stages[name] = Stage(name, inlet, outlet, _moisture_of(inlet, moistures), _moisture_of(outlet, moistures))
    for stream in streams if stages else []:
        owner = _owner(stream, list(stages.values()), tags)
        if _REMOVED.search(stream):
            stages[owner.name] = replace(owner, removed=(*owner.removed, stream))
        else:
            stages[owner.name] = replace(owner, added=(*owner.added, stream))
    return list(stages.values())[:MAX_STAGES]


def _is_inlet(name: str) -> bool:
    return bool(_INLET.search(name)) and not _OUTLET.search(name)


def _stem(name: str) -> str:
    """What is left of a name without its unit and the words for end and quantity: the stage or the place."""
    for words in (_INLET, _OUTLET, _MOISTURE, _WEIGHT):
        name = words.sub(" ", name)
    return " ".join(re.findall(r"[^\W_]+", name))


def _moisture_of(scale: str, moistures: list[str]) -> str | None:
    return next((m for m in moistures if _stem(m) == _stem(scale) and _is_inlet(m) == _is_inlet(scale)), None)


def _owner(stream: str, stages: list[Stage], order: list[str]) -> Stage:
    """The stage that a stream is named after, or else the last one whose inlet is to its left."""
    named = [stage for stage in stages if stage.name.casefold() in _stem(stream).casefold()]
    earlier = [stage for stage in stages if order.index(stage.inlet) < order.index(stream)]
    return max(named, key=lambda stage: len(stage.name)) if named else (earlier or stages[:1])[-1]
