from collections import defaultdict

from babel.messages.pofile import read_po

from steadyline.languages import CATALOGUES


def test_no_text_is_translated_in_two_ways():
    found = defaultdict(set)
    for path in CATALOGUES["zh"].glob("*.po"):
        with path.open("rb") as file:
            for entry in read_po(file):
                found[entry.id].add(entry.string)
    assert [text for text, ways in found.items() if text and len(ways) > 1] == []
