"""File formats of the knowledge base. `pattern_file` reads and writes the pattern library."""
