-- The store's format. The indexes are not part of it: each has a schema in its own folder.
--
-- Times are microseconds since 1970. `ns` is a namespace's number, and `doc` a live record's number
-- within it, which is never used again. A `checksum` covers the columns before it.

CREATE TABLE tw_namespaces (
    ns BIGINT CONSTRAINT tw_namespace_key PRIMARY KEY,
    name {text} NOT NULL CONSTRAINT tw_namespace_name UNIQUE,
    records BIGINT NOT NULL,
    last_sequence BIGINT NOT NULL,
    next_doc BIGINT NOT NULL,
    last_thread BIGINT NOT NULL,
    next_block BIGINT NOT NULL,
    tail_size BIGINT NOT NULL,
    stamp BIGINT NOT NULL,
    epoch BIGINT NOT NULL,
    versions BIGINT NOT NULL,
    purges BIGINT NOT NULL,
    state_entries BIGINT NOT NULL
);

-- Each live record's current version. To save space, origin, sequence and born_at are NULL where
-- they equal first_origin, first_sequence and changed_at.
CREATE TABLE tw_records (
    ns BIGINT NOT NULL,
    doc BIGINT NOT NULL,
    thread_number BIGINT NOT NULL,
    size BIGINT NOT NULL,
    changed_at BIGINT NOT NULL,
    origin {blob},
    sequence BIGINT,
    id {text} NOT NULL,
    version BIGINT NOT NULL,
    born_at BIGINT,
    first_origin {blob} NOT NULL,
    first_sequence BIGINT NOT NULL,
    content {text} NOT NULL,
    properties {text} NOT NULL,
    thread {text},
    written_at BIGINT NOT NULL,
    data {text},
    supersedes {text},
    expires_at BIGINT,
    utc_offset INTEGER NOT NULL,
    superseded_by {text},
    checksum INTEGER NOT NULL,
    CONSTRAINT tw_record_key PRIMARY KEY (ns, doc)
);
CREATE UNIQUE INDEX tw_records_by_id ON tw_records (ns, id);
CREATE INDEX tw_records_by_time ON tw_records (ns, written_at, first_origin, first_sequence, doc);
CREATE INDEX tw_records_by_thread
    ON tw_records (ns, thread, written_at, first_origin, first_sequence, doc)
    WHERE thread IS NOT NULL;

-- Every other version. `body` holds content, properties and data: plainly if `base` is NULL,
-- otherwise compressed against that row of tw_bases.
CREATE TABLE tw_history (
    ns BIGINT NOT NULL,
    changed_at BIGINT NOT NULL,
    origin {text} NOT NULL,
    sequence BIGINT NOT NULL,
    id {text} NOT NULL,
    action INTEGER NOT NULL,
    version BIGINT NOT NULL,
    born_at BIGINT NOT NULL,
    first_origin {text} NOT NULL,
    first_sequence BIGINT NOT NULL,
    thread {text},
    written_at BIGINT NOT NULL,
    supersedes {text},
    expires_at BIGINT,
    utc_offset INTEGER NOT NULL,
    base BIGINT,
    body {blob} NOT NULL,
    checksum INTEGER NOT NULL,
    CONSTRAINT tw_history_key PRIMARY KEY (ns, id, changed_at, origin, sequence)
);
CREATE INDEX tw_history_deletions ON tw_history (ns, changed_at, sequence) WHERE action = 1;

CREATE TABLE tw_bases (
    ns BIGINT NOT NULL,
    id {text} NOT NULL,
    born_at BIGINT NOT NULL,
    base BIGINT NOT NULL,
    body {blob} NOT NULL,
    checksum INTEGER NOT NULL,
    CONSTRAINT tw_base_key PRIMARY KEY (ns, id, born_at, base)
);

-- All that is left of a purged record, so that no import brings it back. `born_at` tells it from
-- other records with its id, and is -1 in a marker from before format 4.
CREATE TABLE tw_purges (
    ns BIGINT NOT NULL,
    id_hash {text} NOT NULL,
    born_at BIGINT NOT NULL,
    purged_at BIGINT NOT NULL,
    checksum INTEGER NOT NULL,
    CONSTRAINT tw_purge_key PRIMARY KEY (ns, id_hash, born_at)
);
CREATE INDEX tw_purges_by_time ON tw_purges (ns, purged_at);

-- Some version of `new_id` supersedes `old_id`.
CREATE TABLE tw_supersessions (
    ns BIGINT NOT NULL,
    old_id {text} NOT NULL,
    new_id {text} NOT NULL
);
CREATE INDEX tw_supersessions_by_old ON tw_supersessions (ns, old_id);
CREATE INDEX tw_supersessions_by_new ON tw_supersessions (ns, new_id);

CREATE TABLE tw_state (
    ns BIGINT NOT NULL,
    name {text} NOT NULL,
    scope BIGINT NOT NULL,
    value {text} NOT NULL,
    checksum INTEGER NOT NULL,
    CONSTRAINT tw_state_key PRIMARY KEY (ns, name, scope)
);

-- A tagger is one version and configuration of a plugin. Stale tags are re-derived by the lead.
CREATE TABLE tw_plugins (
    plugin BIGINT CONSTRAINT tw_plugin_key PRIMARY KEY,
    name {text} NOT NULL CONSTRAINT tw_plugin_name UNIQUE,
    lead_tagger BIGINT NOT NULL,
    active INTEGER NOT NULL
);

CREATE TABLE tw_taggers (
    tagger BIGINT CONSTRAINT tw_tagger_key PRIMARY KEY,
    plugin BIGINT NOT NULL,
    version {text} NOT NULL,
    fingerprint {text} NOT NULL,
    reads_written_at INTEGER NOT NULL,
    reads_properties INTEGER NOT NULL,
    output_version {text} NOT NULL
);

-- The derivations of the 16 docs from `block` * 16 on, as MessagePack compressed with Zstandard.
CREATE TABLE tw_derivations (
    ns BIGINT NOT NULL,
    block BIGINT NOT NULL,
    tags {blob} NOT NULL,
    checksum INTEGER NOT NULL,
    CONSTRAINT tw_derivation_key PRIMARY KEY (ns, block)
);

CREATE TABLE tw_failures (
    ns BIGINT NOT NULL,
    doc BIGINT NOT NULL,
    plugin BIGINT NOT NULL,
    tagger BIGINT NOT NULL,
    attempts BIGINT NOT NULL,
    retry_at BIGINT NOT NULL,
    error {text} NOT NULL,
    CONSTRAINT tw_failure_key PRIMARY KEY (ns, doc, plugin)
);
CREATE INDEX tw_failures_by_tagger ON tw_failures (ns, tagger, retry_at);

-- Background tagging that has begun. A row that stays may be of a record that ended its process.
CREATE TABLE tw_attempts (
    ns BIGINT NOT NULL,
    doc BIGINT NOT NULL,
    plugin BIGINT NOT NULL,
    CONSTRAINT tw_attempt_key PRIMARY KEY (ns, doc, plugin)
) {clustered};

-- How many records carry each tagger's tags.
CREATE TABLE tw_tallies (
    ns BIGINT NOT NULL,
    tagger BIGINT NOT NULL,
    records BIGINT NOT NULL,
    CONSTRAINT tw_tally_key PRIMARY KEY (ns, tagger)
) {clustered};
