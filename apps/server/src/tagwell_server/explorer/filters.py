"""A page's filters, from its URL. Each key of `tagwell.Filters` gets a control from its type."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from types import UnionType
from typing import Annotated, Any, Literal, Union, cast, get_args, get_origin, get_type_hints

from fastapi import Depends

import tagwell
from tagwell_server.explorer.formatting import MICROSECOND
from tagwell_server.explorer.pages import CurrentView
from tagwell_server.explorer.record_form import read_json

Kind = Literal["text", "list", "json", "flag", "number"]

# A short label and an example. A key that is not here is labelled with its name.
WORDING = {
    "about": ("Mentions the time", "March 2027"),
    "written": ("Written", "last week"),
    "without": ("Without the words", "draft, todo"),
    "filter": ("Condition", '{"priority": {"$gte": 3}}'),
    "include_past": ("Superseded and expired too", ""),
}
# Chips choose the first, and the browser gives the second.
WITHOUT_CONTROL = ("where", "timezone")
# A condition on a field is a parameter such as `min:money:USD=500` or `is:email:=ann@acme.com`.
OPERATORS = {"is": "$eq", "min": "$gte", "max": "$lte", "from": "$gte", "until": "$lte"}
TIMES: dict[str, tagwell.Order] = {"about": "mentioned", "written": "written"}
LIST_ITEM = re.compile(r'"([^"]+)"|([^\s,]+)')
THOUSANDS = re.compile(r"[, ](?=\d{3}\b)")
YEAR = re.compile(r"\d{4}")
OTHER_YEARS = 8


@dataclass(frozen=True)
class Control:
    name: str
    kind: Kind
    label: str
    example: str
    description: str

    def read(self, text: str) -> Any:
        match self.kind:
            case "flag":
                return text.lower() not in ("0", "false")
            case "list":
                return [quoted or word for quoted, word in LIST_ITEM.findall(text)]
            case "json" | "number":
                return read_json(text, f"the {self.label.lower()}")
        return text


@dataclass(frozen=True)
class FieldCondition:
    operator: str
    label: str
    unit: str
    text: str

    @property
    def parameter(self) -> str:
        return f"{self.operator}:{self.label}:{self.unit}"


@dataclass(frozen=True)
class Reading:
    """What a time in words was taken for. `others` are the same month in other years."""

    parameter: str
    text: str
    interval: tagwell.Interval
    others: list[tagwell.Bucket]


def controls() -> list[Control]:
    found = []
    for name, hint in get_type_hints(tagwell.Filters, include_extras=True).items():
        annotation, description = get_args(hint) if get_origin(hint) is Annotated else (hint, "")
        label, example = WORDING.get(name, (name.replace("_", " ").capitalize(), ""))
        if name not in WITHOUT_CONTROL:
            found.append(Control(name, _kind(annotation), label, example, description))
    return found


class FilterForm:
    """The query and the filters, as they were typed."""

    def __init__(self, view: CurrentView) -> None:
        self._view = view
        given = view.request.query_params
        self.q = given.get("q", "")
        self.query = self.q.strip() or None
        self.cursor = given.get("cursor") or None
        self.where = [each for each in given.getlist("where") if each]
        self.controls = controls()
        self.typed = {each.name: given.get(each.name, "") for each in self.controls}
        self.own_controls: dict[str, str] = {}
        """The keys that the page has its own control for, each with that one's name."""
        named = ((name.split(":", 2), text.strip()) for name, text in given.items())
        self.conditions = [
            FieldCondition(parts[0], parts[1], parts[2], text)
            for parts, text in named
            if len(parts) == 3 and parts[0] in OPERATORS and text
        ]

    def take_from(self, parameter: str, key: str) -> None:
        """Let one of the page's own controls stand for a key."""
        self.own_controls[key] = parameter
        self.typed[key] = self._view.request.query_params.get(parameter, "")

    def filters(self) -> tagwell.Filters:
        filters: dict[str, Any] = {"where": self.where, "timezone": self._view.zone.key}
        for control in self.controls:
            if text := self.typed[control.name].strip():
                filters[control.name] = control.read(text)
        if self.conditions:
            typed = [filters["filter"]] if filters.get("filter") else []
            filters["filter"] = {"$and": [*typed, *self._on_fields()]}
        return cast(tagwell.Filters, filters)

    def readings(self) -> list[Reading]:
        """Of the times that name no year, such as "July"."""
        typed = {key: self.typed[key].strip() for key in TIMES}
        return [
            self._reading(key, text)
            for key, text in typed.items()
            if text and not YEAR.search(text)
        ]

    def _reading(self, key: str, text: str) -> Reading:
        view, others = self._view, []
        interval = view.when(text)
        start = view.local(interval.start)
        if text.lower()[:3] == f"{start:%b}".lower() and text.isalpha():
            any_time = cast(tagwell.Filters, {**self.filters(), key: None})
            months = view.memory.histogram("month", query=self.query, by=TIMES[key], **any_time)
            others = [
                each
                for each in months
                if view.local(each.start).month == start.month
                and each.start != start
                and each.records > each.wider
            ]
        return Reading(self.own_controls.get(key, key), text, interval, others[-OTHER_YEARS:])

    def _on_fields(self) -> list[dict[str, Any]]:
        """Both ends of a range go under one label, so that one value must lie between them."""
        tests: dict[tuple[str, str], dict[str, Any]] = {}
        for each in self.conditions:
            test = tests.setdefault(
                (each.label, each.unit), {"$unit": each.unit} if each.unit else {}
            )
            test[OPERATORS[each.operator]] = self._operand(each)
        return [{"$fields": {label: test}} for (label, _), test in tests.items()]

    def _operand(self, condition: FieldCondition) -> str | float | datetime:
        match condition.operator:
            case "from":
                return self._view.when(condition.text).start
            case "until":
                return self._view.when(condition.text).end - MICROSECOND
            case "min" | "max":
                return _number(condition.text)
        return condition.text


CurrentFilters = Annotated[FilterForm, Depends()]


def _number(text: str) -> float:
    try:
        return float(THOUSANDS.sub("", text))
    except ValueError:
        raise tagwell.InputError(f"{text[:80]!r} is not a number such as 1200.50") from None


def _kind(annotation: Any) -> Kind:
    is_union = get_origin(annotation) in (Union, UnionType)
    first = get_args(annotation)[0] if is_union else annotation
    kinds: list[tuple[type | UnionType, Kind]] = [
        (bool, "flag"),
        (int | float, "number"),
        (str, "text"),
        (Mapping, "json"),
        (Iterable, "list"),
    ]
    base = get_origin(first) or first
    return next(
        (kind for cls, kind in kinds if isinstance(base, type) and issubclass(base, cls)), "text"
    )
