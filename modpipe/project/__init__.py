"""A mod as its author keeps it: settings, the mapping file, and what may be trusted."""
