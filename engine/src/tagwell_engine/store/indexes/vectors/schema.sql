-- One plugin's vectors of one record, as int8 rows end to end, and where each passage starts.
-- Removing them leaves an empty row, from which a reader learns of it by `stamp`.

CREATE TABLE tw_vectors (
    ns BIGINT NOT NULL,
    stamp BIGINT NOT NULL,
    doc BIGINT NOT NULL,
    plugin BIGINT NOT NULL,
    model {text} NOT NULL,
    starts {blob} NOT NULL,
    vectors {blob} NOT NULL,
    PRIMARY KEY (ns, doc, plugin)
);
CREATE INDEX tw_vectors_by_stamp ON tw_vectors (ns, stamp);
