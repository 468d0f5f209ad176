"""`pack`: a target fills a `layout` with `jobs`, `extra_files` adds the other files, and the `writer` runs
the jobs into an `archive` or a `folder`.
"""
