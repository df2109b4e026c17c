"""The graph's tables: an index of the links in the derivations of the store's own profile."""

from pathlib import Path

SCHEMA = Path(__file__).with_name("schema.sql")
TABLES = ("tw_links", "tw_pairs", "tw_nodes")
