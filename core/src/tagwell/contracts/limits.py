"""Every stated limit. Lengths are in characters unless the name says bytes."""

CONTENT_BYTES = 16 * 1024 * 1024
# Ids, threads and namespaces are btree keys: at four bytes a character they fit PostgreSQL's 2,704.
NAME_LENGTH = 512
PROPERTY_LENGTH = 8192
PROPERTIES_PER_RECORD = 1000
SUPERSEDED_PER_RECORD = 1000
QUERY_LENGTH = 100_000
ALSO_READ = 10_000
FILTER_DEPTH = 16
# A filter's keys and listed values, and the words of `without`.
FILTER_SIZE = 1000
WHEN_LENGTH = 500
TAG_LENGTH = 256
# A field's label and unit, and its text.
FIELD_NAME_LENGTH = 64
FIELD_LENGTH = 8192
TAGS_PER_RECORD = 1_000_000
NESTING_DEPTH = 64
PROFILE_BYTES = 256 * 1024
PROFILE_VALUES = 100_000
# JSON spends up to six bytes on one byte of content.
LINE_BYTES = 7 * CONTENT_BYTES
# CSV's quoting can double the content, and the other cells need room too.
TABLE_ROW_LENGTH = 3 * CONTENT_BYTES
COLUMNS = 2000
JSON_VALUES_PER_ROW = 1_000_000
