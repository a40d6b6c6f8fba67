"""The names, units and status words that historians and spreadsheets use."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Words:
    """A pattern for whole names, whatever their case, width, spaces and underscores."""

    pattern: str

    def __contains__(self, text: str) -> bool:
        plain = re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", text))
        return re.fullmatch(self.pattern, plain, re.IGNORECASE) is not None

    def first(self, names: Iterable[str]) -> str | None:
        return next((name for name in names if name in self), None)


TIME = Words(
    r"(sample|record|event|local|utc|log)?(date|time|date.?time|timestamp|timestring|ts|tstamp)(utc|local)?( ?\(\d+\))?"
    r"|zeit|datum|zeitstempel|fecha|(采集|采样|记录|数据|取样|生产)?(时间|日期|日期时间|时间戳|时刻)(\(\d+\))?"
)
DATE = Words(r".*(date|datum|日期)(.?time)?|timestamp")
BATCH = Words(
    r"(production)?(batch|lot)-?(id|no\.?|nr\.?|num|number|code|name|#)?|(生产)?(批次|批号|炉次|罐次|釜次)(编?号|id)?"
)
LABEL = Words(r".*(batch|lot)(id|no\.?|number|code)|.*(批次号?|批号|编号|单号|牌号|编码)|.+batch|brand|id")
COUNTER = Words(r"column1|unnamed:0|index|idx|row|no\.?|n|#|t|sample|step|obs(ervation)?|序号|行号")
TAG = Words(
    r"tag(name|id|path)?|var(iable)?(name)?|series|name|field|point(name)?|signal|sensor(name)?|metric|item(name)?"
    r"|parameter|位号|标签名?称?|点名|测点名?称?|变量名?称?|参数名?称?|名称"
)
VALUE = Words(
    r"(var|tag|real|raw|num)?value(y|\(\d+\))?|val|reading|wert|(数|测量|实时|采集|变量|测点|参数)?值(\(\d+\))?"
)
QUALITY = Words(
    r"(opc|data)?quality(detail|code|flags?)?(\(\d+\))?|validity|(is)?good|status(code)?|(数据)?(质量|品质)(码|戳|代码)?"
)
UNIT_LABEL = Words(r"(eng(ineering)?)?units?|uom|(工程)?单位")
SET_POINT = Words(r".*(setpoint|set-point|设定|给定).*|.*(?-i:SP|\.sp|\.SV)")
TOTAL = Words(
    r"((grand|sub)?totals?|sum|average|avg|mean|min(imum)?|max(imum)?|median|range|count|variance|cpk?|ppk?"
    r"|st(an)?d(ard)?\.?(dev(iation)?)?\.?|stdev|合计|总计|小计|平均值?|均值|最大值|最小值|中位数|极差|方差|标准偏?差|合格率):?"
)

NO_VALUE = r"#?n/?a|nan|null|none|nil|-+|—+|\?+|\*+|/|\.|#{2,}|#[a-z/0]+[!?]"
STATUS = Words(
    rf"{NO_VALUE}|[+-]?inf(inity)?|\[-?\d+\].*|\(null\)|bad.*|i/otimeout|no(good)?(data|result|sample|value).*|error"
    r"|-?1\.#(qnan|snan|ind|inf)0*|-?3\.40\d*e\+?0?38"
    r"|comm(s|unication)?fail.*|(calc)?failed|shutdown|intfshut|scanoff|ptcreated|configure|notconnect(ed)?|missing"
    r"|arcoff-?line|outofserv(ice)?|(over|under)range|invalid(data|float)?|timeout|undefined|无效值?|无数据|坏[值点]|超时|缺失"
)

_SIMPLE_UNIT = (
    r"°\s?[CFK]?|℃|℉|deg\s?[CF]|%\s?(?:RH)?|‰|pp[mb]|[kMhm]?Pa|m?bar[ag]?|psi[ag]?|[kmµμ]?g|t|lb|[mk]?[lL]|N?m[23²³]"
    r"|[kcmµμ]?m|m?s|sec|min|hr?|rpm|r|Hz|[kM]?Wh?|[km]?[VA]|[kMG]?J|k?N|K|吨|千克|公斤|度|秒|分钟|小时"
)
UNIT = rf"(?:{_SIMPLE_UNIT})(?:/(?:{_SIMPLE_UNIT}))?"
UNIT_CELL = Words(rf"{UNIT}|[(\[].*[)\]]|-+|/|[CF]|pH|\w{{1,4}}/\w{{1,4}}|(yy|dd|hh|mm).*|(eng)?units?|单位")
