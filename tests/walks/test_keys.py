"""A field without a key is known by its label, so a change of language would empty it."""

import ast

from steadyline.paths import ASSETS, PACKAGE

KEY_POSITIONS = {"selectbox": 4, "multiselect": 4, "radio": 4, "number_input": 6}
FIELDS = {*KEY_POSITIONS, "checkbox", "toggle", "slider", "pills", "segmented_control", "data_editor"}
FIELDS |= {"text_input", "text_area", "date_input", "datetime_input", "file_uploader"}


def test_every_field_has_a_key():
    unkeyed = [
        f"{path.name}:{call.lineno}"
        for path in [*ASSETS.glob("pages/*.py"), *PACKAGE.glob("ui/*.py")]
        for call in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(call, ast.Call)
        and (field := getattr(call.func, "attr", None)) in FIELDS
        and len(call.args) <= KEY_POSITIONS.get(field, len(call.args))
        and not any(keyword.arg in ("key", None) for keyword in call.keywords)
    ]
    assert unkeyed == []
