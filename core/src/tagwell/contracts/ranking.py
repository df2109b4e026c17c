"""The `search` section of a profile."""

import pydantic


class Ranking(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    k1: float = pydantic.Field(default=1.2, ge=0)
    b: float = pydantic.Field(default=0.75, ge=0, le=1)
