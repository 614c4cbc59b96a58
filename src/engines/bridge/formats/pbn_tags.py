"""The first pass over a PBN file: its games, each as the tags that we read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TypeAlias

# A comment in braces holds no other `{`, so that a stray one hides nothing. A tag's value holds
# no start of another tag. Both rules also stop a failed match from scanning the rest of the file.
_TOKEN = re.compile(
    r"""^[ \t]*%.*  |  ;.*  |  (?P<comment>\{[^{}]*\})
    | \[\s*(?P<name>\w+)\s*"(?P<value>(?s:(?!\[\s*\w+\s*").)*?)"\s*\]
    | ^[ \t]*\[[ \t]*(?P<broken>Deal|Dealer|Vulnerable)\b(?!\s*"(?s:(?!\[).)*?"\s*\]).*
    | (?P<gap>\n[ \t]*(?=\n))""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
DEAL_TAG = re.compile(r'\[\s*Deal\s*"\s*[NESW]:', re.IGNORECASE)
UNKNOWN = ("", "?")
_OF_A_BOARD = ("board", "dealer", "vulnerable", "deal")
_OF_A_TABLE = ("auction", "contract", "declarer", "result", "play")
PLAYERS = ("north", "east", "south", "west")


@dataclass
class Tag:
    value: str
    line: int
    is_whole: bool = True
    text: list[str] = field(default_factory=list)
    """What stands between it and the next tag, such as an auction's calls."""
    notes: dict[str, str] = field(default_factory=dict)
    """On that text, by number."""


Tags: TypeAlias = dict[str, Tag]
"""One game, not yet checked, by lower-case name."""


def known(tags: Tags, name: str) -> str:
    """A tag's value; empty if the tag is missing or says that it is unknown."""
    return tags[name].value if name in tags and tags[name].value not in UNKNOWN else ""


def games(text: str, warnings: list[str]) -> Iterator[Tags]:
    """Each game, with what it inherits from those before it."""
    previous: Tags = {}
    latest: Tags = {}
    lasting: set[str] = set()  # after `##`, a tag holds for the games that leave it out
    for game in _joined(text, warnings):
        for name, tag in game.items():
            if tag.value.startswith("##"):
                lasting.add(name)
            earlier = known(latest, name)
            tag.value = earlier if tag.value in ("#", "##") else tag.value.removeprefix("##")
        latest |= game
        same_board = known(game, "board") in ("", known(previous, "board"))
        if _is_only_a_table(game) and same_board:
            game = {name: previous[name] for name in _OF_A_BOARD if name in previous} | game
        if game:
            previous = {name: replace(latest[name], text=[]) for name in lasting} | game
            yield previous


def _is_only_a_table(game: Tags) -> bool:
    return "deal" not in game and any(known(game, name) for name in _OF_A_TABLE)


def _joined(text: str, warnings: list[str]) -> Iterator[Tags]:
    game: Tags = {}
    for section, after_gap in _sections(text, warnings):
        if _begins_game(section, game, after_gap):
            yield game
            game = {}
        game = section | game  # the standard ignores a tag's second use
    yield game


def _begins_game(section: Tags, game: Tags, after_gap: bool) -> bool:
    """Some programs leave out the empty line between games, and others put one inside a game."""
    repeated = game.keys() & section.keys()
    if after_gap:
        return bool(repeated or (_is_only_a_table(game) and section.keys() & _OF_A_BOARD))
    differs = any(game[name].value != section[name].value for name in repeated & {"board", "deal"})
    return differs or "auction" in repeated or ("deal" in repeated and len(repeated) > 1)


def _sections(text: str, warnings: list[str]) -> Iterator[tuple[Tags, bool]]:
    """Runs of tags with no empty line and no repeat, and whether an empty line comes before."""
    section: Tags = {}
    after_gap, line, start, end = True, 1, 0, 0
    heading = Tag("", 0)  # the last tag that was not a note
    for token in _TOKEN.finditer(text + "\n;"):  # a last token, to flush the text before it
        if not heading.notes:
            heading.text.append(text[end : token.start()])
        line, (start, end) = line + text.count("\n", start, token.start()), token.span()
        name = (token["name"] or token["broken"] or "").lower()
        value = " ".join((token[0] if token["broken"] else token["value"] or "").split())
        if token["comment"] and (hidden := len(DEAL_TAG.findall(token["comment"]))):
            warnings.append(f"line {line}: a comment in braces hides {hidden} of the deals")
        if section and (token["gap"] or name in section):
            yield section, after_gap
            section, after_gap = {}, bool(token["gap"])
        if name == "note":
            number, _, note = value.partition(":")
            heading.notes[number.strip()] = re.sub(r"\\(.)", r"\1", note.strip())
        elif name:
            heading = Tag(value, line, is_whole=not token["broken"])
            if name in (*_OF_A_BOARD, *_OF_A_TABLE, *PLAYERS):
                section[name] = heading
    yield section, after_gap
