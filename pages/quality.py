"""Quality: control charts and capability for one tag, or a watch over all tags at once."""

from steadyline.messages import _
from steadyline.ui import page, pickers, quality_forms, results, work

page.heading(_("Quality"), _("Is the process stable, and can it hold its limits?"))
project, data = page.need_data("dryer")
if not data.tags:
    page.lacks(_("The data has no numeric column."), "data", _("Open your own data"))

views = {"quality": _("One tag"), "multivariate": _("All tags at once")}
kind = pickers.view(_("What to check"), views, "quality.view", persist="session")
settings, pressed = quality_forms.one_tag(project, data) if kind == "quality" else quality_forms.all_tags(project, data)
if pressed:
    work.launch(project, settings, data)
coming = {
    "quality": _("You will get a control chart with its alarms. With a limit typed in, you also get Cpk and Ppk."),
    "multivariate": _("You will see when the tags together left their normal pattern, and which of them did it."),
}
if run := work.follow(project, kind, coming[kind]):
    results.say_if_outdated(run, data)
    results.show_run(run)
