"""JSON and tables: files that hold a record in each row."""
