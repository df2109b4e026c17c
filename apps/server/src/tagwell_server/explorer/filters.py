"""A page's query and filters, from its URL."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, cast

from fastapi import Depends

import tagwell
from tagwell_server.explorer import units
from tagwell_server.explorer.controls import controls
from tagwell_server.explorer.formatting import MICROSECOND, as_when
from tagwell_server.explorer.pages import CurrentView

# A condition on a field is a parameter such as `min:money:USD=500` or `is:email:=ann@acme.com`.
OPERATORS = {"is": "$eq", "min": "$gte", "max": "$lte", "from": "$gte", "until": "$lte"}
TIMES: dict[str, tagwell.Order] = {"about": "mentioned", "written": "written"}
YEAR = re.compile(r"\d{4}")
OTHER_YEARS = 8


@dataclass(frozen=True)
class FieldCondition:
    operator: str
    label: str
    unit: str
    text: str

    @property
    def parameter(self) -> str:
        return f"{self.operator}:{self.label}:{self.unit}"

    @property
    def shown(self) -> str:
        if self.operator in ("min", "max"):
            with suppress(tagwell.InputError):
                return units.written(units.read(self.text, self.unit), self.unit)
        return f"{self.text} {self.unit}".rstrip()


@dataclass(frozen=True)
class Reading:
    """What a time in words was taken for. `others` are the same month in other years."""

    parameter: str
    text: str
    interval: tagwell.Interval
    others: list[tagwell.Bucket]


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
        is_month = as_when(interval, view.zone) == f"{start:%Y-%m}"
        if is_month and f"{start:%b}".lower() in text.lower():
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
                return units.read(condition.text, condition.unit)
        return condition.text


CurrentFilters = Annotated[FilterForm, Depends()]
