-- The graph: an index of the links of the profile's plugins. A node is the hash of a cue, of an
-- associative tag, or of a pair of the two. No table needs a second index, which keeps writes cheap.

-- Each record's edges, with their spellings, as MessagePack compressed with Zstandard.
CREATE TABLE tw_edges (
    ns BIGINT NOT NULL,
    doc BIGINT NOT NULL,
    edges {blob} NOT NULL,
    PRIMARY KEY (ns, doc)
);

-- The posting list of each pair and each associative tag.
CREATE TABLE tw_links (
    ns BIGINT NOT NULL,
    node BIGINT NOT NULL,
    doc BIGINT NOT NULL,
    PRIMARY KEY (ns, node, doc)
) {clustered};

-- Counts are kept current, so that a busy cue costs no more to read than a rare one.
CREATE TABLE tw_nodes (
    ns BIGINT NOT NULL,
    node BIGINT NOT NULL,
    records BIGINT NOT NULL,
    pairs BIGINT NOT NULL,
    PRIMARY KEY (ns, node)
) {clustered};

-- Each pair, once from its cue and once from its associative tag, in order of its count.
CREATE TABLE tw_pairs (
    ns BIGINT NOT NULL,
    node BIGINT NOT NULL,
    records BIGINT NOT NULL,
    other BIGINT NOT NULL,
    PRIMARY KEY (ns, node, records, other)
) {clustered};
