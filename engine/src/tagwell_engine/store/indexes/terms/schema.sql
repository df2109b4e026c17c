-- The term and interval indexes. They are rebuilt from records and derivations, so they are not
-- part of the store's format. Rows are inserted in the order of these columns.

CREATE TABLE tw_tail (
    ns BIGINT NOT NULL,
    stamp BIGINT NOT NULL,
    data {blob} NOT NULL,
    PRIMARY KEY (ns, stamp)
);

CREATE TABLE tw_segments (
    ns BIGINT NOT NULL,
    first_block BIGINT NOT NULL,
    stamp BIGINT NOT NULL,
    size BIGINT NOT NULL,
    directory {blob} NOT NULL,
    words {blob} NOT NULL,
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
