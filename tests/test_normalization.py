import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from lemmata.formats.normalization import nfc, normalize

MARKS = "\u0301\u0316\u0323\u0344\u0f73\u034f\u09c7\u09be"


@given(st.lists(st.sampled_from("aệ ") | st.text(MARKS, min_size=25, max_size=70)).map("".join))
def test_nfc_is_that_of_the_standard_library(text):
    assert nfc(text) == unicodedata.normalize("NFC", text)


def test_a_long_run_of_marks_is_normalized():
    n = 200_000  # the standard library alone needs minutes for these
    assert normalize("a" + "\u0301\xad\u0316" * n) == "á" + "\u0316" * n + "\u0301" * (n - 1)
