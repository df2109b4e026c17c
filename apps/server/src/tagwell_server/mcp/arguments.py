"""The arguments that several tools share, and the refusal of those that none takes."""

from collections.abc import Collection, Iterable
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, ValidationError

from tagwell.contracts.drafts import TAGS_ARE_DERIVED
from tagwell.contracts.errors import InputError

Count = Annotated[int, Field(ge=1)]
Whole = Annotated[int, Field(ge=0)]
Texts = Annotated[
    tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]

# Every other text is a name, for which a reply may have shown a stand-in.
PROSE = {"content", "query", "question"}

REASONS = {
    **dict.fromkeys(["tags", "tag", "links", "cues", "terms"], TAGS_ARE_DERIVED),
    **dict.fromkeys(["namespace", "store", "profile"], "that is fixed when the server starts"),
}


def refuse_unknown(given: Iterable[str], known: Collection[str], *, writes: bool) -> None:
    """The SDK would drop them without a word."""
    if unknown := sorted(set(given) - set(known), key=lambda name: (name not in REASONS, name)):
        reason = REASONS.get(unknown[0].lower())
        if reason is None or (reason == TAGS_ARE_DERIVED and not writes):
            reason = f"this tool takes {', '.join(known)}"
        raise InputError(f"unknown argument {unknown[0][:40]!r}: {reason}")


def explain(error: ValidationError) -> str:
    return "; ".join(
        f"{'.'.join(map(str, each['loc']))}: {each['msg'].lower().replace('tuple', 'list')}"
        for each in error.errors()
    )


def plain_schema(argument: dict[str, Any]) -> dict[str, Any]:
    """Leave out "or null" and empty defaults, which a model pays for in every conversation."""
    kept = {key: value for key, value in argument.items() if value not in (None, "", [])}
    return {**kept.pop("anyOf", [{}])[0], **kept}
