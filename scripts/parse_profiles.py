"""Write the shipped profiles as JSON, so that opening a store with one need not import YAML."""

import json

from xxhash import xxh3_64_hexdigest

from tagwell.pipeline.bounded_yaml import load_yaml
from tagwell.pipeline.profile import PARSED, SHIPPED


def render() -> str:
    texts = [path.read_bytes().replace(b"\r\n", b"\n") for path in sorted(SHIPPED.glob("*.yaml"))]
    lines = [f'"{xxh3_64_hexdigest(text)}": {json.dumps(load_yaml(text))}' for text in texts]
    return "{\n" + ",\n".join(lines) + "\n}\n"


if __name__ == "__main__":
    PARSED.write_text(render(), encoding="utf-8")
