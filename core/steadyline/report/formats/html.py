"""One HTML file with no script and no link to anything outside it. Charts are drawn into it as SVG."""

from importlib.resources import files
from itertools import count

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from steadyline.languages import language
from steadyline.messages import _
from steadyline.report.formats import paper
from steadyline.report.formats.outline import Outline


def write(report: Outline) -> bytes:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(files(__package__).joinpath("report.html.jinja").read_text(encoding="utf-8"))
    numbers = count(1)
    return template.render(
        report=report,
        language=language.get(),
        fonts=paper.FONTS,
        verdicts=_("Verdicts"),
        kind=lambda block: type(block).__name__,
        grid=paper.grid,
        svg=lambda chart: Markup(paper.svg(chart, next(numbers))),
    ).encode()
