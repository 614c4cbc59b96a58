import gzip

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from plyground.engines.files.json_lines import read_lines
from plyground.errors import UserError
from plyground.text import decode

ANY_TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"))
WESTERN = st.text("abc XYZ:1-\nåäöéüßñçØŠœ€…–", min_size=1).map("Name: {}.".format)


@settings(max_examples=200)
@given(ANY_TEXT, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
@example("", "utf-8")
@example("-1,3,−1.25", "utf-8")
@example("%Content-type: text/x-pbn; charset=windows-1252\n♠ Märta", "utf-8")
@example("+/v8 is not the mark of UTF-7", "utf-8")
def test_unicode_of_every_kind_comes_back(text, encoding):
    data = text.encode(encoding)
    assert decode(data) == text


@given(WESTERN, st.sampled_from(["cp1252", "utf-16-le", "utf-16-be"]))
@example("Märta : 0   Mårta : 0", "cp1252")
@example("größe,eval", "cp1252")
def test_so_does_western_text_without_a_byte_order_mark(text, encoding):
    data = text.encode(encoding)
    is_also_utf_8 = encoding == "cp1252" and "\ufffd" not in data.decode(errors="replace")
    assert decode(data) == (data.decode() if is_also_utf_8 else text)


def test_one_accent_at_the_end_of_a_long_file_counts():
    text = "plain\n" * 200_000 + "Mårta"
    assert decode(text.encode("cp1252")) == decode(text.encode()) == text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(b"\n" * 2**21) + b"never reached", "limit of 1,000,000 lines"),
        (b"1\n" + b"[" * 2**21, "line 2: it is longer than the limit"),
        (b"\x81\xff\x8d", "not text in UTF-8"),
    ],
    ids=["blank lines", "a long line", "not text"],
)
def test_a_file_of_lines_is_refused_at_its_limit(tmp_path, content, message):
    (tmp_path / "lines").write_bytes(content)
    with pytest.raises(UserError, match=message):
        read_lines(tmp_path / "lines", str)
