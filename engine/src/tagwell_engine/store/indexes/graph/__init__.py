"""The graph's tables: an index of the links in the derivations of the store's own profile."""

TABLES = ("tw_edges", "tw_links", "tw_pairs", "tw_nodes")
