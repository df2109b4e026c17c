"""A store's tables and indexes, to compare a migrated store with a new one."""

from support.stores import is_postgres, sql


def schema(location):
    if not is_postgres(location):
        return sorted(sql(location, "SELECT name, sql FROM sqlite_master"), key=repr)
    columns = (
        "SELECT table_name, column_name, ordinal_position, data_type, is_nullable, collation_name "
        "FROM information_schema.columns WHERE table_schema = 'public'"
    )
    indexes = "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'"
    return sorted(sql(location, columns) + sql(location, indexes), key=repr)
