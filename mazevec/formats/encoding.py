"""From bytes to lines of text."""

import codecs
import re

from mazevec.formats.stream import Fault

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark it begins with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1b-\x1f]")
_SAMPLE = 4096


def find_encoding(head: bytes) -> str:
    """Return the encoding that a file's first bytes show, or refuse them as binary."""
    encoding = next((name for mark, name in _MARKS if head.startswith(mark)), "utf-8")
    even, odd = head[0:_SAMPLE:2].count(0), head[1:_SAMPLE:2].count(0)
    if encoding == "utf-8" and bool(even) != bool(odd):  # the high bytes of ASCII in UTF-16
        encoding = "utf-16-be" if even else "utf-16-le"
        if 8 * (even + odd) < min(len(head), _SAMPLE):
            encoding = "utf-8"
    if _CONTROL.search(head[:_SAMPLE].decode(encoding, "ignore")):
        raise Fault(
            "this is a binary file of no known kind; mazevec reads text, .npy, .npz, "
            "PNG, BMP, GIF and PGM (save a spreadsheet as CSV)"
        )
    return encoding


def decode(data: bytes) -> str:
    """Return a file's text."""
    encoding = find_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        if encoding != "utf-8":
            raise Fault(f"the text is truncated or damaged ({error})") from None
    # Some older code page. In every one ASCII is itself, and anything else in a grid is refused.
    return data.decode("cp437" if b"\xdb\xdb" in data else "latin-1")  # DOS draws walls with 0xDB


def tidy(text: str) -> str:
    """Give every line the same end, and drop what editors add around the content."""
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        text = text.replace("\ufeff", "").replace("\xa0", " ")
    if text.startswith("```"):  # pasted from Markdown; the line numbers stay
        text = re.sub(r"(?m)^```\w*$", "", text)
    return text.removesuffix("\x1a")
