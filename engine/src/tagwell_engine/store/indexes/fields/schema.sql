-- A row for each distinct value that a plugin gave a record. `label`, `sort_key` and `unit` are
-- as they are compared; `shown` is the field as the plugin gave it.

CREATE TABLE tw_fields (
    ns BIGINT NOT NULL,
    doc BIGINT NOT NULL,
    plugin BIGINT NOT NULL,
    label {text} NOT NULL,
    sort_key {text} NOT NULL,
    unit {text} NOT NULL,
    shown {text} NOT NULL,
    PRIMARY KEY (ns, doc, plugin, label, sort_key, unit)
) {clustered};
CREATE INDEX tw_fields_by_value ON tw_fields (ns, label, sort_key, unit, plugin, doc);
