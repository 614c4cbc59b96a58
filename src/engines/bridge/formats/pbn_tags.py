"""The first pass over a PBN file: its games, each as the tags that we read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ....errors import UserError

# A comment in braces holds no other `{`, so that a stray one hides nothing. A tag's value holds
# no start of another tag. Both rules also stop a failed match from scanning the rest of the file.
_TOKEN = re.compile(
    r"""^[ \t]*%.*  |  ;.*  |  (?P<comment>\{[^{}]*\})
    | \[[ \t]*(?P<name>\w+)[ \t]*"(?P<value>(?:(?!\[[ \t]*\w+[ \t]*").)*?)"[ \t]*\]
    | (?P<broken>^[ \t]*\[[ \t]*(?:Deal|Dealer|Vulnerable)\b.*)
    | (?P<gap>\n[ \t]*(?=\n))""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
_DEAL_TAG = re.compile(r'\[[ \t]*Deal[ \t]*"[ \t]*[NESW]:', re.IGNORECASE)
_READ = ("board", "dealer", "vulnerable", "deal", "auction")


class Tag(NamedTuple):
    value: str
    line: int


@dataclass
class Tags:
    """One game, not yet checked."""

    named: dict[str, Tag] = field(default_factory=dict)  # by lower-case name
    calls: list[str] = field(default_factory=list)  # the text after the Auction tag
    notes: dict[str, str] = field(default_factory=dict)  # on those calls, by number


def games(text: str, warnings: list[str]) -> Iterator[Tags]:
    """Sections that repeat none of each other's tags are one game with stray empty lines in it."""
    game = Tags()
    for section in _sections(text, warnings):
        if game.named.keys() & section.named.keys():
            yield game
            game = Tags()
        game.named |= section.named
        if "auction" in section.named:  # shared, since its calls may go on after an empty line
            game.calls, game.notes = section.calls, section.notes
    yield game


def _sections(text: str, warnings: list[str]) -> Iterator[Tags]:
    section, with_auction = Tags(), Tags()
    latest: dict[str, str] = {}
    line, start, end = 1, 0, 0
    heading = ""  # the last tag that was not a note
    for token in _TOKEN.finditer(text + "\n;"):  # a last token, to flush the calls before it
        if heading == "auction":
            with_auction.calls.append(text[end : token.start()])
        line, (start, end) = line + text.count("\n", start, token.start()), token.span()
        name = (token["name"] or "").lower()
        if token["broken"]:
            raise UserError(f"line {line}: {token['broken'].strip()[:100]} is not a whole tag")
        if token["comment"] and (hidden := len(_DEAL_TAG.findall(token["comment"]))):
            warnings.append(f"line {line}: a comment in braces hides {hidden} of the deals")
        if token["gap"] or name in section.named:
            yield section
            section = Tags()
        if name == "note" and heading in ("auction", "auction notes"):
            number, _, note = token["value"].partition(":")
            with_auction.notes[number.strip()] = re.sub(r"\\(.)", r"\1", note.strip())
            heading = "auction notes"
        elif name:
            heading = name
        if name in _READ:
            value = token["value"].strip()
            latest[name] = (
                latest.get(name, "") if value in ("#", "##") else value.removeprefix("##")
            )
            section.named[name] = Tag(latest[name], line)
        if name == "auction":
            with_auction = section
    yield section
