"""`pack`: a target fills a `layout` with `jobs`, `others` adds the mod's other files, `stream` runs the jobs,
and an `archive` or a `folder` takes what they make.
"""
