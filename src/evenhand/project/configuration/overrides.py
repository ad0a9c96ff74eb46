"""Reads `key=value` arguments as people type them. Hydra's own grammar rejects `données (1).csv` and `>50K`."""

import re
from typing import Any

from evenhand.errors import UserError
from evenhand.project.configuration.keys import LIST_KEYS, REMOVE, is_learners, section_of

_QUOTED = re.compile(r"""\s*(?P<quote>['"])(?P<text>(?:\\.|(?!(?P=quote))[^\\])*)(?P=quote)\s*(?=[,\]}]|$)""")
_BARE = re.compile(r"(?:\$\{[^{}]*\}|\[[^\[\]]*\]|[^\[\]{},])*")
_KEY = re.compile(r"""\s*['"]?([\w.-]+)['"]?\s*:""")
_CONSTANTS = {"null": None, "none": None, "true": True, "false": False}


def split_argument(argument: str) -> tuple[str, str]:
    """The key and the text of its value. Hydra's `+` is never needed, so it is dropped."""
    key, equals, text = argument.partition("=")
    if not (equals or key.startswith(REMOVE)) or not re.fullmatch(r"(~|\+{0,2})[\w./-]+", key, flags=re.ASCII):
        raise UserError(f"Cannot read {argument!r}. Write a setting as key=value, and quote it if it has spaces.")
    return key.lstrip("+"), "" if key.startswith(REMOVE) else text


def read_value(key: str, text: str) -> Any:
    """The value in a single run. Commas make a list only where the setting can be one."""
    takes_list = key in LIST_KEYS or is_learners(key)
    is_section = "." not in key and text.startswith("{")
    if not (takes_list or is_section or _QUOTED.fullmatch(text)):
        return None if text in ("null", "") else text
    values = read_choices(key, text)
    return values[0] if len(values) == 1 else values


def read_choices(key: str, text: str) -> list[Any]:
    """The values that a sweep tries: those between the outermost commas."""
    typed = is_learners(key) or section_of(key) == "hydra"
    written = re.sub(r"(^|,)\(([\d\s,.]*)\)", r"\1[\2]", text) if typed else text  # a tuple, as Python writes it
    try:
        return _Reader(written, typed).items(closer="")
    except ValueError:
        raise UserError(
            f"Cannot read the value of {key}: {text}. Close each bracket, and quote text that has a bracket or a comma."
        ) from None


def as_text(value: Any, nested: bool = False) -> str:
    """A value as a person would type it."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {as_text(item, nested=True)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(as_text(item, nested=True) for item in value) + "]"
    if nested and isinstance(value, str) and re.search(r"""[,\[\]{}]|^['"\s]|\s$|^(null)?$""", value):
        return "'" + re.sub(r"(\\*)('|$)", lambda end: end[1] * 2 + ("\\'" if end[2] else ""), value) + "'"
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


class _Reader:
    """Only a learner's parameters are `typed`. All else stays text, so that the labels `no` and `010` survive."""

    def __init__(self, text: str, typed: bool) -> None:
        self.rest = text
        self.typed = typed

    def items(self, closer: str) -> list[Any]:
        found: list[Any] = []
        while not self._closes(closer):
            if found and not self._take(","):
                raise ValueError(self.rest)
            if found and self._closes(closer):
                break
            found.append((self._key(), self._value()) if closer == "}" else self._value())
        return found

    def _closes(self, closer: str) -> bool:
        return self._take(closer) if closer else not self.rest.strip()

    def _take(self, mark: str) -> bool:
        present = self.rest.lstrip().startswith(mark)
        if present:
            self.rest = self.rest.lstrip().removeprefix(mark)
        return present

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str]:
        match = pattern.match(self.rest)
        if not match or not match.group().strip():
            raise ValueError(self.rest)
        self.rest = self.rest[match.end() :]
        return match

    def _key(self) -> Any:
        name = self._match(_KEY).group(1)
        return int(name) if self.typed and name.isdecimal() else name

    def _value(self) -> Any:
        if self._take("["):
            return self.items("]")
        if self._take("{"):
            return dict(self.items("}"))
        if _QUOTED.match(self.rest):
            quoted = self._match(_QUOTED)
            # As in Hydra, backslashes escape only before a quote, so a Windows path needs none.
            before_quote = rf"(\\+)({quoted['quote']}|$)"
            return re.sub(before_quote, lambda end: "\\" * (len(end[1]) // 2) + end[2], quoted["text"])
        word = self._match(_BARE).group().strip()
        return _typed(word) if self.typed else None if word == "null" else word


def _typed(word: str) -> Any:
    if word.lower() in _CONSTANTS and word != "none":  # `none` is a value of several learners' parameters
        return _CONSTANTS[word.lower()]
    for number in (int, float):
        try:
            return number(word)
        except ValueError:
            continue
    return word
