"""What search and the timeline should answer, worked out slowly from a list of records."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

import tagwell
from tagwell.contracts.times import EPOCH, now


@dataclass
class Entry:
    """A record, with what the plugins read in its content and property values."""

    record: tagwell.Record
    terms: Counter
    times: list

    @classmethod
    def of(cls, record, pipeline):
        def tags(text, written_at):
            shown = tagwell.Record(content=text, written_at=written_at)
            return [tag for plugin in pipeline.plugins for tag in plugin.extract(shown)]

        found = tags(record.content, record.written_at)
        for text in record.properties:
            value = set(tags(text.partition(":")[2], EPOCH))
            found += [tag for tag in value if not getattr(tag, "relative", False)]
        terms = Counter(tag.term for tag in found if tag.kind == "term")
        return cls(record, terms, [(t.start, t.end) for t in found if t.kind == "interval"])

    def mentions(self, window):
        return sorted(
            t for t in self.times if not window or (t[0] < window.end and t[1] > window.start)
        )

    def written_in(self, window, days_after=0):
        return window.start <= self.record.written_at < window.end + timedelta(days_after)

    def passes(self, where=(), about=None, written=None, thread=None):
        return (
            {text.casefold() for text in where} <= {p.casefold() for p in self.record.properties}
            and (not about or bool(self.mentions(about)))
            and (not written or self.written_in(written))
            and thread in (None, self.record.thread)
        )

    def precision(self, date):
        shares = [(min(e, date.end) - max(s, date.start)) / (e - s) for s, e in self.mentions(date)]
        return max(shares, default=0) ** 0.25

    @property
    def asks(self):
        questions = re.findall(r"[^.!?]*\?", self.record.content)
        return math.ceil(100 * sum(map(len, questions)) / len(self.record.content))

    @property
    def names(self):
        return bool(re.search("[a-z] [A-Z][a-z]", self.record.content))


def rarity(holders, among):
    return math.log(1 + (among - holders + 0.5) / (holders + 0.5))


def words(text):
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


class Ranked:
    """Every record's score for one query. `entries` are in the order of writing time."""

    def __init__(self, entries, pipeline, text):
        self.entries, self.text = entries, words(text)
        self.ranking, self.reader = pipeline.profile.search, pipeline.parser
        query = self.reader.query(text, now())
        self.dates = list({(date.start, date.end): date for date in query.intervals}.values())
        self.threads = {}
        for entry in entries:
            self.threads.setdefault(entry.record.thread or (entry.record.id,), []).append(entry)
        self.words = [word for word in self._words(query.terms) if word[1]]
        self.named = self._named_values()
        self.matched = {
            entry.record.id
            for entry in entries
            if any(term.term in entry.terms for term in query.terms)
            or any(entry.mentions(date) or entry.written_in(date) for date in self.dates)
        }
        self.scores = {}
        for thread in self.threads.values():
            scores = self._thread_scores(thread)
            self.scores |= {e.record.id: s for e, s in zip(thread, scores, strict=True) if s}

    def _words(self, terms):
        """Each word's weight, and its length-normalised count by id."""
        full, groups = {term.term for term in terms if term.weight == 1}, {}
        for term in terms:
            if term.weight == 1:
                forms = groups.setdefault(term.term, {term.term: 1})
            elif term.term not in full:
                forms.setdefault(term.term, term.weight * self.ranking.related)
        lengths = [len(entry.record.content) for entry in self.entries]
        for head, forms in groups.items():
            counts, strengths, threads, alone = [], {}, set(), 0
            for entry, length in zip(self.entries, lengths, strict=True):
                if count := sum(entry.terms[form] * share for form, share in forms.items()):
                    count = count if head in entry.terms else min(count, 0.8)
                    thread = entry.record.thread
                    b = self.ranking.thread_b if thread else self.ranking.b
                    relative = length * len(lengths) / sum(lengths)
                    strengths[entry.record.id] = count / (1 - b + b * relative)
                    counts.append(min(count, 1))
                    threads |= {thread} - {None}
                    alone += 0 if thread else min(count, 1)
            share = self.ranking.thread_rarity
            weight = (1 - share) * rarity(sum(counts), len(lengths))
            weight += share * rarity(len(threads) + alone, len(self.threads))
            of_a_date = any(head in self.reader.terms_of(date.text) for date in self.dates)
            yield weight * (self.ranking.date_words if of_a_date else 1), strengths

    def _named_values(self):
        values = {words(p.partition(":")[2]) for e in self.entries for p in e.record.properties}
        places = {value: f" {self.text} ".find(f" {value} ") for value in values}
        named = [value for value in values if places[value] >= 0]
        return sorted(named, key=lambda value: (places[value], -len(value)))

    def _share(self, thread, lender, borrower):
        ranking, distance = self.ranking, abs(borrower - lender)
        shares = (1, *(ranking.before if lender < borrower else ranking.after))
        asked = borrower == lender + 1 and thread[lender].asks
        return sum(shares[distance : distance + 1]) + (ranking.question if asked else 0)

    def _thread_scores(self, thread):
        places, scores = range(len(thread)), []
        for place, entry in enumerate(thread):
            score = self._date_score(entry)
            for weight, strengths in self.words:
                lent = [strengths.get(other.record.id, 0) for other in thread]
                count = sum(lent[other] * self._share(thread, other, place) for other in places)
                score += weight * count / (count + self.ranking.k1)
            score *= self._boost(entry)
            scores.append(score * (self._dialogue(thread, place) if entry.record.thread else 1))
        scores = [s and s * (max(scores) / s) ** self.ranking.thread for s in scores]
        half = sum(weight for weight, _ in self.words) / 2
        by_weight = sorted(self.words, key=lambda word: -word[0])
        keys = [held for weight, held in by_weight if len(held) <= 3 or weight >= half]
        for held in sorted(keys, key=lambda held: -len(held)):
            peers = {key for other in keys if len(other) <= len(held) for key in other}
            rivals = [place for place in places if thread[place].record.id not in peers]
            for place in places:
                if thread[place].record.id in held:
                    near = [scores[r] * 1.001 for r in rivals if self._share(thread, place, r)]
                    scores[place] = max([scores[place], *near])
        return scores

    def _date_score(self, entry):
        score = 0
        for date in self.dates:
            for weight, fit in (
                (self.ranking.mentioned, Entry.precision),
                (self.ranking.written, Entry.written_in),
            ):
                if own := fit(entry, date):
                    holders = sum(fit(other, date) for other in self.entries)
                    score += weight * own * rarity(holders, len(self.entries))
        return score

    def _boost(self, entry):
        ranking = self.ranking
        values = {words(text.partition(":")[2]) for text in entry.record.properties}
        nearness = [
            max(entry.precision(date), entry.written_in(date, ranking.near_days))
            for date in self.dates
        ]
        return (1 + ranking.near_date * max(nearness, default=0)) * math.prod(
            1 + (ranking.other_properties if place else ranking.first_property)
            for place, value in enumerate(self.named)
            if value in values
        )

    def _dialogue(self, thread, place):
        ranking, entry = self.ranking, thread[place]
        time_terms = {term for word in ranking.time_words for term in self.reader.terms_of(word)}
        speaks_of_time = bool(entry.times or time_terms & set(entry.terms))
        return math.prod(
            1 + gain
            for gain in (
                ranking.time_answer * (self.text.startswith("when ") and speaks_of_time),
                ranking.name_answer * (self.text.startswith("where ") and entry.names),
                ranking.opening / (1 + place),
                -ranking.asking * entry.asks / 101,
                ranking.replying * bool(place and thread[place - 1].asks),
            )
        )
