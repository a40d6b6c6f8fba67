from steadyline.languages import speaking
from steadyline.messages import from_json, msg, to_json
from tools.catalogue import SOURCES, faults


def test_every_string_is_translated_and_no_translation_is_left_over():
    assert faults(SOURCES) == []


def test_a_stored_message_is_read_in_either_language_and_its_values_stay_text():
    stored = from_json(to_json(msg("Choose one of: {names}.", names=["{a}", msg("Data")])))
    assert str(stored) == "Choose one of: {a}, Data."
    with speaking("zh"):
        assert str(stored) == "请从以下选择：{a}、数据。"
