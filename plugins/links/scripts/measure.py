"""Measure how many records the links plugin reaches, and how fast, and show the busiest cues' tags.

python plugins/links/scripts/measure.py RECORDS.jsonl...
"""

import argparse
import json
import time
from collections import Counter, defaultdict
from pathlib import Path

import tagwell
from tagwell_links import Links


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the links plugin.")
    parser.add_argument("files", nargs="+", type=Path, help="JSON Lines with a `content` field")
    records = [
        tagwell.Record(content=json.loads(line)["content"])
        for path in parser.parse_args().files
        for line in path.read_bytes().splitlines()
    ]
    words = sum(len(record.content.split()) for record in records)
    plugin = Links()
    for caches in ("cold", "warm"):
        start = time.process_time()
        found = [plugin.extract(record) for record in records]
        seconds = time.process_time() - start
        print(f"CPU µs for 40 words, {caches} caches: {seconds / words * 40e6:.0f}")
    print(f"records: {len(records):,}, with a link: {sum(map(bool, found)) / len(records):.1%}")
    print(f"links a record: {sum(map(len, found)) / len(records):.1f}")
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    for links in found:
        for link in links:
            assert isinstance(link, tagwell.Link)
            tags[link.cue][link.tag] += 1
    for cue in sorted(tags, key=lambda cue: -tags[cue].total())[:12]:
        commonest = ", ".join(f"{tag} {count}" for tag, count in tags[cue].most_common(8))
        print(f"{cue} ({len(tags[cue])} tags): {commonest}")


if __name__ == "__main__":
    main()
