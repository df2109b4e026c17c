"""A link plugin that does as it is told: "cue>tag; cue>tag" gives those links."""

from support.stores import write_profile

PAIRS = """
import tagwell

class Pairs(tagwell.Plugin):
    kinds = (tagwell.Link,)

    @tagwell.hookimpl
    def extract(self, record):
        pairs = [part.partition(">") for part in record.content.split(";") if ">" in part]
        return [tagwell.Link(cue.strip(), tag.strip()) for cue, _, tag in pairs]
"""


def linking_profile(folder, distributions):
    distributions.install("pairs", PAIRS)
    return write_profile(folder, "plugins: [wordnet, literal, pairs]")
