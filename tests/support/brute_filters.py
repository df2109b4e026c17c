"""Whether a record passes a `filter`, worked out from its properties one by one."""

import operator
import re
from datetime import UTC, datetime
from fractions import Fraction

ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def passes_filter(properties, given):
    def holds(key, value):
        if key == "$not":
            return not passes_filter(properties, value)
        if key in ("$and", "$or"):
            return (all if key == "$and" else any)(passes_filter(properties, f) for f in value)
        pairs = (text.casefold().split(":", 1) for text in properties)
        return _compares([text for label, text in pairs if label == key.casefold()], value)

    return all(holds(key, value) for key, value in given.items())


def _compares(texts, given):
    def holds(name, operand):
        match name:
            case "$not":
                return not _compares(texts, operand)
            case "$exists":
                return bool(texts) == operand
            case "$in":
                return any(holds("$eq", each) for each in operand)
            case "$ne" | "$nin":
                return not holds("$eq" if name == "$ne" else "$in", operand)
        read = _time if _time(str(operand)) else str.casefold
        if not isinstance(operand, str) or (name in ORDERINGS and _number(operand) is not None):
            read = _number
        values = [value for value in map(read, texts) if value is not None]
        return any(ORDERINGS.get(name, operator.eq)(value, read(str(operand))) for value in values)

    comparisons = given if isinstance(given, dict) else {"$eq": given}
    return all(holds(name, operand) for name, operand in comparisons.items())


def _number(text):
    return Fraction(text) if re.fullmatch(r"[+-]?\d+(\.\d+)?(e[+-]?\d+)?", text) else None


def _time(text):
    if not re.match(r"\d{4}-\d\d-\d\d", text):
        return None
    moment = datetime.fromisoformat(text.upper())
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
