"""Opens a store with each shipped profile, and with one that sets every key."""

import os
import warnings
from pathlib import Path

from transcript import RECORDS, finish, note

import tagwell

EVERY_KEY = """\
plugins:
  - name: wordnet
    settings:
      {stop_words: [the], extra_stop_words: [oslo], min_length: 4, synonyms: false,
       wordnet_folder: wordnet}
  - name: chrono
    settings: {timezone: Asia/Tokyo, date_order: dmy, relative: anchor, culture: en-us}
  - literal
  - {name: links, deferred: true}
  - {name: money, settings: {dollar: CAD}}
search:
  {k1: 1, b: 0.5, thread_b: 0.1, thread_rarity: 0.4, related: 0.9, first_property: 1,
   other_properties: 0.1, mentioned: 0.3, written: 0.2, near_date: 0.7, near_days: 5,
   date_words: 0.4, before: [0.2, 0.1], after: [0.1], question: 0.5, thread: 0.1,
   time_answer: 0.7, time_questions: [when], time_words: [today], name_answer: 0.5,
   name_questions: [who], opening: 0.1, asking: 0.2, replying: 0.1}
"""
# No request is made: the plugin is deferred, and there is no background work.
LLM = """\
plugins:
  - name: llm
    deferred: true
    settings:
      {model: small, options: {temperature: 0}, structured: false, max_characters: 100,
       concurrency: 1, timeout: 5, retries: 0}
"""

warned = []
warnings.showwarning = lambda message, *where: warned.append(str(message))
os.environ["OPENAI_API_KEY"] = "unused"
Path("every-key.yaml").write_text(EVERY_KEY)
Path("every-llm-key.yaml").write_text(LLM)
for profile in "default", "chat", "graph", "llm", "every-llm-key.yaml", "every-key.yaml":
    with tagwell.open(f"{profile}.db", profile=profile, background=False) as memory:
        memory.add_many(RECORDS)
        memory.add("Due 03/04/2027 in Oslo: $5, paid yesterday.", id="x", written_at="2026-06-10")
        found = [hit.record.id for hit in memory.search("renewing contracts", exact=True)]
        deferred = {each.name: each.deferred for each in memory.status().plugins}
        tags = [tag for tag in memory.tags("x") if tag.kind == "interval" or tag.plugin == "money"]
        words = sorted(tag.term for tag in memory.tags("x") if tag.plugin == "wordnet")
        note(profile, {"deferred": deferred, "found": found, "tags": tags, "words": words})
note("profile warnings", warned)
finish()
