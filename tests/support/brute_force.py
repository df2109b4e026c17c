"""What search and the timeline should answer, worked out slowly from a list of records."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

from support.brute_filters import passes_filter

import tagwell
from tagwell.contracts.times import EPOCH, now
from tagwell_engine.search import corpus, neighbours, topics

TITLE_LABELS = ("title", "alias", "aliases")
ROLES = ("user", "assistant")


@dataclass
class Entry:
    """A record, with what the plugins read in its content and property values."""

    record: tagwell.Record
    terms: Counter
    times: list
    title_terms: set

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
        times = [(tag.start, tag.end) for tag in found if tag.kind == "interval"]
        in_titles = [tag for title in titles(record) for tag in tags(title, EPOCH)]
        return cls(record, terms, times, {tag.term for tag in in_titles if tag.kind == "term"})

    def mentions(self, window):
        return sorted(
            t for t in self.times if not window or (t[0] < window.end and t[1] > window.start)
        )

    def written_in(self, window, days_after=0):
        return window.start <= self.record.written_at < window.end + timedelta(days_after)

    def passes(self, parser, *, where=(), about=None, written=None, thread=None, **more):
        forms = [term for w in more.get("without", ()) for term in parser.query(w, now()).terms]
        return (
            {text.casefold() for text in where} <= {p.casefold() for p in self.record.properties}
            and (not about or bool(self.mentions(about)))
            and (not written or self.written_in(written))
            and thread in (None, self.record.thread)
            and passes_filter(self.record.properties, more.get("filter", {}))
            and not any(form.term in self.terms and form.weight >= 0.5 for form in forms)
            and (not self.past or more.get("include_past", False))
        )

    def says(self, phrase):
        texts = [self.record.content, *(text.partition(":")[2] for text in self.record.properties)]
        return any(f" {words(phrase)} " in f" {words(text)} " for text in texts)

    @property
    def past(self):
        return bool(self.record.expires_at and self.record.expires_at <= now())

    @property
    def values(self):
        pairs = (text.split(":", 1) for text in self.record.properties)
        return {words(value) for label, value in pairs if label not in TITLE_LABELS}

    @property
    def role(self):
        return next((r for r in ROLES if f"speaker:{r}" in self.record.properties), None)

    @property
    def is_person(self):
        return bool(self.record.thread and not self.role and not titles(self.record))

    @property
    def is_turn(self):
        return bool(self.role or self.is_person)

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


def titles(record):
    pairs = (text.split(":", 1) for text in record.properties)
    return [value for label, value in pairs if label in TITLE_LABELS]


def edits(a, b):
    """Insertions, deletions, substitutions and swaps of neighbouring letters."""
    table = {(i, j): i + j for i in range(len(a) + 1) for j in range(len(b) + 1)}
    for i, j in table:
        if i and j:
            ways = [table[i - 1, j] + 1, table[i, j - 1] + 1]
            ways.append(table[i - 1, j - 1] + (a[i - 1] != b[j - 1]))
            if i > 1 and j > 1 and a[i - 2 : i] == b[j - 2 : j][::-1]:
                ways.append(table[i - 2, j - 2] + 1)
            table[i, j] = min(ways)
    return table[len(a), len(b)]


def idf_of(holders, among):
    holders = holders or 0.5
    return math.log(1 + (among - holders + 0.5) / (holders + 0.5))


def words(text):
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def _count(terms, forms):
    count = sum(terms[form] * share for form, share in forms.items())
    return (
        count
        if any(terms[form] and share == 1 for form, share in forms.items())
        else min(count, 0.8)
    )


@dataclass
class Word:
    forms: dict
    weight: float
    """With its idf."""
    counts: dict
    """By id, as are the next two."""
    titled: dict
    topic: dict
    topic_weight: float


class Ranked:
    """Every record's score for one query. `entries` are in the order of writing time."""

    def __init__(self, entries, pipeline, text):
        self.entries, self.text = entries, words(text)
        self.ranking, self.parser = pipeline.ranking, pipeline.parser
        query = self.parser.query(re.sub(r"\w+\*", "", text), now())
        self.dates = query.dates
        self.vocabulary = {term for entry in entries for term in entry.terms}
        self.threads = {}
        for entry in entries:
            self.threads.setdefault(entry.record.thread or (entry.record.id,), []).append(entry)
        asked = [*self._plain_words(query.terms), *self._prefixes(text)]
        self.forms = {form for forms, _, by_topic in asked if by_topic for form in forms}
        self.asked = [self._word(*each) for each in asked]
        self.words = [word for word in self.asked if word.counts]
        self.one_word = len(text.split()) == 1
        self.named = self._named_values()
        self.precedences = [
            *({e.record.id for e in entries if e.says(p)} for p in re.findall('"(.+?)"', text)),
            {e.record.id for e in entries if self.text in map(words, titles(e.record))},
        ]
        self.matched = set().union(*self.precedences, *(word.counts for word in self.words)) | {
            entry.record.id
            for entry in entries
            if any(entry.mentions(date) or entry.written_in(date) for date in self.dates)
        }
        self.scores = {}
        for thread in self.threads.values():
            scores = self._thread_scores(thread)
            self.scores |= {e.record.id: s for e, s in zip(thread, scores, strict=True) if s}

    def among(self, allowed):
        """The final scores of the `allowed` ids."""
        scores = {name: score for name, score in self.scores.items() if name in allowed}
        if self.text.startswith("does ") and not self.dates:
            scores |= self._traded(scores)
        lead = 2 * max(scores.values(), default=0) or 1
        for name in (name for names in self.precedences for name in names & allowed):
            scores[name] = scores.get(name, 0) + lead
        return scores

    def _traded(self, scores):
        newest_first = [e.record.id for e in reversed(self.entries) if e.record.id in scores]
        groups = []
        for name in sorted(newest_first, key=lambda name: -round(scores[name], 6))[:10]:
            held = [word.counts.get(name) for word in self.words]
            least = scores[name] / (1 - self.ranking.recency)
            alike = [names for own, names in groups if own == held and scores[names[0]] <= least]
            if alike:
                alike[0].append(name)
            elif (
                sum(w.weight if n else -w.weight for w, n in zip(self.words, held, strict=True)) > 0
            ):
                groups.append((held, [name]))
        return {
            name: scores[other]
            for _, names in groups
            for name, other in zip(sorted(names, key=newest_first.index), names, strict=True)
        }

    def _plain_words(self, terms):
        """Each word's forms with their shares, its weight, and whether it has a topic."""
        full, groups = {term.term for term in terms if term.weight == 1}, {}
        for term in terms:
            if term.weight == 1:
                forms = groups.setdefault(term.term, {term.term: 1})
            elif term.term not in full:
                forms.setdefault(term.term, term.weight * self.ranking.related)
        held = {form for forms in groups.values() if self.vocabulary & {*forms} for form in forms}
        for head, forms in groups.items():
            if any(head in self.parser.terms_of(date.text) for date in self.dates):
                yield forms, self.ranking.date_words, True
                continue
            weight = 0.5 if head in self.ranking.framing_words else 1
            yield forms, weight, True
            own = {form for form, share in forms.items() if share >= 0.5}
            if not own & self.vocabulary and head.isalpha() and len(head) >= 5:
                distances = {term: edits(head, term) for term in self.vocabulary if term.isalpha()}
                nearest = min([*distances.values(), 1 if len(head) < 8 else 2])
                near = [term for term in distances.keys() - held if distances[term] == nearest]
                if near:
                    yield dict.fromkeys(near, 1), weight * self.ranking.typo, False

    def _prefixes(self, text):
        for prefix in dict.fromkeys(re.findall(r"(\w+)\*", text)):
            starting = [term for term in self.vocabulary if term.startswith(prefix.lower())]
            yield dict.fromkeys([*starting, *self.parser.terms_of(prefix)], 1), 1, False

    def _word(self, forms, weight, by_topic):
        counts, titled, topic, threads, alone = {}, {}, {}, set(), 0
        near = self.parser.topics_of(next(iter(forms))) if by_topic else {}
        near = {
            t: min(n * self.ranking.topic, 0.99) for t, n in near.items() if t not in self.forms
        }
        for entry in self.entries:
            name, thread = entry.record.id, entry.record.thread
            if count := _count(entry.terms, forms):
                counts[name] = round(count, 6)
                titled[name] = min(_count(Counter(entry.title_terms), forms), 1)
                threads |= {thread} - {None}
                alone += 0 if thread else min(count, 1)
            elif count := _count(entry.terms, near):
                topic[name] = count
        share, size = self.ranking.thread_rarity, len(self.entries)
        idf = (1 - share) * idf_of(sum(min(count, 1) for count in counts.values()), size)
        idf += share * idf_of(len(threads) + alone, len(self.threads))
        topic_idf = min(idf, idf_of(len(counts) + len(topic), size))
        topic = topic if len(counts) <= topics.MAX_HOLDERS else {}
        return Word(forms, weight * idf, counts, titled, topic, weight * topic_idf)

    def _norm(self, entry):
        length = max(len(entry.record.content), corpus.MIN_LENGTH)
        if entry.is_turn:
            return length / self.ranking.turn_length
        lengths = [len(other.record.content) for other in self.entries if not other.is_turn]
        mean = max(sum(lengths) / len(lengths), corpus.MIN_LENGTH)
        return 1 - self.ranking.b + self.ranking.b * max(length / mean, 0.25)

    def _named_values(self):
        values = {value for entry in self.entries for value in entry.values}
        places = {value: f" {self.text} ".find(f" {value} ") for value in values}
        named = [value for value in values if places[value] >= 0]
        return sorted(named, key=lambda value: (places[value], -len(value)))

    def _share(self, thread, source, receiver):
        ranking, distance = self.ranking, abs(receiver - source)
        if not distance or thread[source].past:
            return 0 if distance else 1
        shares = (1, *(ranking.before if source < receiver else ranking.after))
        share = sum(shares[distance : distance + 1])
        if thread[receiver].role:
            share = ranking.reply if receiver == source + 1 else 0
        elif receiver == source + 1 and thread[source].asks:
            share += ranking.question
        return share * min(1, neighbours.FULL_LENDER / len(thread[source].record.content))

    def _thread_scores(self, thread):
        ranking, norms = self.ranking, list(map(self._norm, thread))
        total = sum(word.weight for word in self.asked)
        for place, entry in enumerate(thread):
            name, score, own, nearby = entry.record.id, self._date_score(entry), 0, 0
            for word in self.asked:
                count = sum(
                    word.counts.get(other.record.id, 0) / norms[at] * self._share(thread, at, place)
                    for at, other in enumerate(thread)
                )
                held, by_topic = (
                    min(word.counts.get(name, 0), 1),
                    word.topic.get(name, 0) / norms[place],
                )
                score += word.weight * count / (count + ranking.k1)
                score += word.topic_weight * by_topic / (by_topic + ranking.k1)
                score += word.weight * ranking.title * word.titled.get(name, 0)
                score += (
                    word.weight * ranking.rare * held * (entry.is_turn and len(word.counts) <= 3)
                )
                own, nearby = (
                    own + held * word.weight / total,
                    nearby + bool(count) * word.weight / total,
                )
            if total:
                score *= (1 - ranking.coverage) ** ((1 - own) * entry.is_turn)
                score *= (1 - ranking.nearby) ** ((1 - nearby) * entry.is_person)
            yield score * self._boost(entry) * self._dialogue(thread, place)

    def _date_score(self, entry):
        score = 0
        for date in self.dates:
            for weight, fit in (
                (self.ranking.mentioned, Entry.precision),
                (self.ranking.written, Entry.written_in),
            ):
                if own := fit(entry, date):
                    holders = sum(fit(other, date) for other in self.entries)
                    score += weight * own * idf_of(holders, len(self.entries))
        return score

    def _boost(self, entry):
        ranking = self.ranking
        nearness = [
            max(entry.precision(date), entry.written_in(date, ranking.near_days))
            for date in self.dates
        ]
        covered = self.words and all(word.titled.get(entry.record.id) for word in self.words)
        return (
            (1 + ranking.title * bool(covered))
            * self._indirect(entry.record.id)
            * (1 + ranking.near_date) ** max(nearness, default=0)
            * math.prod(
                1 + (ranking.other_properties if place else ranking.first_property)
                for place, value in enumerate(self.named)
                if value in entry.values
            )
        )

    def _indirect(self, name):
        if self.one_word and self.words:
            return 1 if name in self.matched else 0.01
        ids = [
            w for w in self.words if len(w.counts) <= 3 and re.match(r"\d{5}", next(iter(w.forms)))
        ]
        return 0.01 if ids and not any(name in word.counts for word in ids) else 1

    def _dialogue(self, thread, place):
        ranking, entry = self.ranking, thread[place]
        time_terms = {term for word in ranking.time_words for term in self.parser.terms_of(word)}
        speaks_of_time = bool(entry.times or time_terms & set(entry.terms))
        asked_for = "assistant" if "did you" in self.text else "my" in self.text.split() and "user"
        signals = [
            (
                ranking.time_answer,
                entry.is_turn and self.text.startswith("when ") and speaks_of_time,
            ),
            (ranking.name_answer, entry.is_turn and self.text.startswith("where ") and entry.names),
            (ranking.role, entry.role == asked_for),
            (-ranking.assistant, entry.role == "assistant" != asked_for),
            (
                ranking.first_person,
                entry.role == "user"
                and asked_for != "assistant"
                and "my" in words(entry.record.content).split(),
            ),
            (ranking.opening, entry.is_person / (1 + place)),
            (-ranking.asking, entry.is_person * entry.asks / 100),
            (ranking.replying, entry.is_person and bool(place and thread[place - 1].asks)),
            (ranking.features.get("name", 0), entry.names),
        ]
        return math.prod((1 + gain) ** fit for gain, fit in signals)
