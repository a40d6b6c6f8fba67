"""The Data page's forms for InfluxDB and SQL. Each loads into a new project, and opens it once it has data."""

from steadyline.ui.text import errors_shown


def influx_form() -> None:
    from steadyline.ui.databases_influx import form

    with errors_shown():
        form()


def sql_form() -> None:
    from steadyline.ui.databases_sql import form

    with errors_shown():
        form()
