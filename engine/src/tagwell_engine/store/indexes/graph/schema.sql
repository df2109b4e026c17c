-- The graph: an index of the links of the profile's plugins. `cue`, `tag` and `pair` are hashes.

CREATE TABLE tw_links (
    ns BIGINT NOT NULL,
    doc BIGINT NOT NULL,
    cue_text {text} NOT NULL,
    tag_text {text} NOT NULL,
    cue BIGINT NOT NULL,
    tag BIGINT NOT NULL,
    pair BIGINT NOT NULL,
    PRIMARY KEY (ns, doc, cue_text, tag_text)
);
CREATE INDEX tw_links_by_pair ON tw_links (ns, pair, doc);

-- Counts are kept current, so that a busy cue costs no more to read than a rare one.

CREATE TABLE tw_pairs (
    ns BIGINT NOT NULL,
    pair BIGINT NOT NULL,
    cue BIGINT NOT NULL,
    tag BIGINT NOT NULL,
    records BIGINT NOT NULL,
    PRIMARY KEY (ns, pair)
);
CREATE INDEX tw_pairs_by_cue ON tw_pairs (ns, cue, records, tag);
CREATE INDEX tw_pairs_by_tag ON tw_pairs (ns, tag, records, cue);

CREATE TABLE tw_nodes (
    ns BIGINT NOT NULL,
    node BIGINT NOT NULL,
    records BIGINT NOT NULL,
    pairs BIGINT NOT NULL,
    PRIMARY KEY (ns, node)
);
