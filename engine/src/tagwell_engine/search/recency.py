"""Of records that answer a question about the present equally well, the later comes first."""

from itertools import compress

from tagwell_engine.pipeline.query_parser import says
from tagwell_engine.search.candidates import Candidates
from tagwell_engine.search.clauses import frequencies

# Only the best records trade places, so the signal never changes which these are.
WINDOW = 10


def prefer_later(candidates: Candidates) -> None:
    """Records that hold the same words and score about the same trade scores, latest first."""
    ranking, query = candidates.scorer.ranking, candidates.query
    if (
        len(candidates.docs) < 2
        or not ranking.recency
        or query.dates
        or says(query.words, ranking.past_words)
    ):
        return
    if not says(query.words, ranking.present_words):
        return
    docs, scores = candidates.docs[:WINDOW], candidates.scores[:WINDOW]
    if not (groups := [group for group in _equal_answers(candidates) if len(group) > 1]):
        return
    rank_in_time = candidates.view.columns.time_order(docs).argsort().tolist()
    traded = candidates.scores.copy()
    for group in groups:
        traded[sorted(group, key=rank_in_time.__getitem__, reverse=True)] = scores[group]
    candidates.add("recency", traded - candidates.scores)


def _equal_answers(candidates: Candidates) -> list[list[int]]:
    """Groups of places in the ranking."""
    scorer, docs = candidates.scorer, candidates.docs[:WINDOW]
    keyword = candidates.keyword_scores[:WINDOW].tolist()
    scores = candidates.scores[:WINDOW].tolist()
    words = frequencies(scorer.shared, docs).T.tolist()
    asked = {term.term for term in candidates.query.terms if term.weight >= 1}
    for word in scorer.ranking.present_words:
        asked.difference_update(candidates.pipeline.parser.terms_of(word))
    terms = [clause.forms[0] for clause in scorer.shared]

    def equal(first: int, other: int) -> bool:
        low, high = sorted((keyword[first], keyword[other]))
        if words[first] != words[other] or low < high * (1 - scorer.ranking.recency):
            return False
        # Where the words answer only part of the question, meaning knows better.
        complete = asked <= {term for term, tf in zip(terms, words[first], strict=True) if tf}
        return complete or scores[other] >= scores[first] * (1 - scorer.ranking.recency)

    # A record that holds no more than half of the question's weight is no answer by itself.
    weights = [clause.weight for clause in scorer.shared]
    answers = (n for n, tf in enumerate(words) if sum(compress(weights, tf)) > sum(weights) / 2)
    groups: list[list[int]] = []
    for place in answers:
        if group := next((group for group in groups if equal(group[0], place)), None):
            group.append(place)
        else:
            groups.append([place])
    return groups
