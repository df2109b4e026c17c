-- Times are microseconds since 1970. `ns` is a namespace's number and `doc` a live record's
-- number within it, which is never used again. Rows are inserted in the order of these columns.

CREATE TABLE tw_meta (
    name {text} PRIMARY KEY,
    value {text} NOT NULL
);

CREATE TABLE tw_namespaces (
    ns BIGINT PRIMARY KEY,
    name {text} NOT NULL UNIQUE,
    records BIGINT NOT NULL,
    last_sequence BIGINT NOT NULL,
    next_doc BIGINT NOT NULL,
    last_thread BIGINT NOT NULL,
    next_block BIGINT NOT NULL,
    tail_size BIGINT NOT NULL,
    stamp BIGINT NOT NULL,
    epoch BIGINT NOT NULL
);

-- The data: each live record's current version, and every other version.

CREATE TABLE tw_records (
    ns BIGINT NOT NULL,
    doc BIGINT NOT NULL,
    thread_number BIGINT NOT NULL,
    size BIGINT NOT NULL,
    changed_at BIGINT NOT NULL,
    origin {text} NOT NULL,
    sequence BIGINT NOT NULL,
    id {text} NOT NULL,
    action INTEGER NOT NULL,
    version BIGINT NOT NULL,
    born_at BIGINT NOT NULL,
    content {text} NOT NULL,
    properties {text} NOT NULL,
    thread {text},
    written_at BIGINT NOT NULL,
    first_origin {text} NOT NULL,
    first_sequence BIGINT NOT NULL,
    PRIMARY KEY (ns, doc)
);
CREATE UNIQUE INDEX tw_records_by_id ON tw_records (ns, id);
CREATE INDEX tw_records_by_time ON tw_records (ns, written_at, first_origin, first_sequence, doc);
CREATE INDEX tw_records_by_thread
    ON tw_records (ns, thread, written_at, first_origin, first_sequence, doc)
    WHERE thread IS NOT NULL;

CREATE TABLE tw_history (
    ns BIGINT NOT NULL,
    changed_at BIGINT NOT NULL,
    origin {text} NOT NULL,
    sequence BIGINT NOT NULL,
    id {text} NOT NULL,
    action INTEGER NOT NULL,
    version BIGINT NOT NULL,
    born_at BIGINT NOT NULL,
    content {text} NOT NULL,
    properties {text} NOT NULL,
    thread {text},
    written_at BIGINT NOT NULL,
    first_origin {text} NOT NULL,
    first_sequence BIGINT NOT NULL,
    PRIMARY KEY (ns, id, changed_at, origin, sequence)
);

-- Provenance: a maker is one version and configuration of a plugin. Only the lead re-derives.

CREATE TABLE tw_plugins (
    plugin BIGINT PRIMARY KEY,
    name {text} NOT NULL UNIQUE,
    lead_maker BIGINT NOT NULL,
    active INTEGER NOT NULL
);

CREATE TABLE tw_makers (
    maker BIGINT PRIMARY KEY,
    plugin BIGINT NOT NULL,
    version {text} NOT NULL,
    fingerprint {text} NOT NULL,
    reads_written_at INTEGER NOT NULL,
    reads_properties INTEGER NOT NULL
);

CREATE TABLE tw_derivations (
    ns BIGINT NOT NULL,
    doc BIGINT NOT NULL,
    plugin BIGINT NOT NULL,
    maker BIGINT NOT NULL,
    source BIGINT NOT NULL,
    tags {blob} NOT NULL,
    PRIMARY KEY (ns, doc, plugin)
);

CREATE TABLE tw_failures (
    ns BIGINT NOT NULL,
    doc BIGINT NOT NULL,
    plugin BIGINT NOT NULL,
    maker BIGINT NOT NULL,
    attempts BIGINT NOT NULL,
    retry_at BIGINT NOT NULL,
    error {text} NOT NULL,
    PRIMARY KEY (ns, doc, plugin)
);
CREATE INDEX tw_failures_by_maker ON tw_failures (ns, maker, retry_at);

CREATE TABLE tw_tallies (
    ns BIGINT NOT NULL,
    maker BIGINT NOT NULL,
    records BIGINT NOT NULL,
    PRIMARY KEY (ns, maker)
);

-- The index, which can be rebuilt from records and derivations.

CREATE TABLE tw_tail (
    ns BIGINT NOT NULL,
    stamp BIGINT NOT NULL,
    terms {blob} NOT NULL,
    postings {blob} NOT NULL,
    tombstones {blob} NOT NULL,
    PRIMARY KEY (ns, stamp)
);

CREATE TABLE tw_segments (
    ns BIGINT NOT NULL,
    first_block BIGINT NOT NULL,
    stamp BIGINT NOT NULL,
    size BIGINT NOT NULL,
    directory {blob} NOT NULL,
    PRIMARY KEY (ns, first_block)
);

CREATE TABLE tw_blocks (
    ns BIGINT NOT NULL,
    block BIGINT NOT NULL,
    data {blob} NOT NULL,
    PRIMARY KEY (ns, block)
);

CREATE TABLE tw_tombstones (
    ns BIGINT NOT NULL,
    stamp BIGINT NOT NULL,
    size BIGINT NOT NULL,
    slots {blob} NOT NULL,
    PRIMARY KEY (ns, stamp)
);

CREATE TABLE tw_columns (
    ns BIGINT NOT NULL,
    page BIGINT NOT NULL,
    stamp BIGINT NOT NULL,
    data {blob} NOT NULL,
    PRIMARY KEY (ns, page)
);
CREATE INDEX tw_columns_by_stamp ON tw_columns (ns, stamp);

CREATE TABLE tw_intervals (
    ns BIGINT NOT NULL,
    doc BIGINT NOT NULL,
    plugin BIGINT NOT NULL,
    length_class INTEGER NOT NULL,
    starts BIGINT NOT NULL,
    ends BIGINT NOT NULL,
    first_origin {text} NOT NULL,
    first_sequence BIGINT NOT NULL,
    PRIMARY KEY (ns, doc, plugin, starts, ends)
);
CREATE INDEX tw_intervals_by_time
    ON tw_intervals (ns, length_class, starts, ends, first_origin, first_sequence, doc, plugin);
