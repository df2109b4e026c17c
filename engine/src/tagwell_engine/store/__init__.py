"""Everything that is kept in a database. SQL lives here and nowhere else."""
