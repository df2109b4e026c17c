"""From a vector for each token to one for the text."""

from collections.abc import Callable, Mapping
from typing import Any

import tagwell
from tagwell_embed.transformer import Floats

POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "mean": lambda tokens: tokens.mean(axis=0),
    "mean_sqrt_len": lambda tokens: tokens.mean(axis=0),  # Only a vector's direction counts.
    "cls": lambda tokens: tokens[0],
    "max": lambda tokens: tokens.max(axis=0),
    "lasttoken": lambda tokens: tokens[-1],
}


def pooling_of(config: Mapping[str, Any]) -> str:
    """The pooling that sentence-transformers' configuration names, as a flag or as a value."""
    flagged = [key for key in config if key.startswith("pooling_mode_") and config[key]]
    name = "+".join(flagged) or str(config.get("pooling_mode", "mean"))
    return name.removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token")


def pooled(output: Floats, pooling: str) -> Floats:
    if output.ndim == 1:
        return output  # The model has pooled its tokens itself.
    if pooling not in POOLINGS:
        raise tagwell.PluginError(
            f"the model's pooling, {pooling}, is not supported; set `pooling`"
        )
    return POOLINGS[pooling](output)
