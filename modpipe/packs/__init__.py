"""A mod in its engine's layout, and back.

`pack` has a target fill a `layout` with `jobs`, and the `writer` runs them into an `archive` or a `folder`.
For `imports`, the same target reads a pack's `contents` into an `import_plan`.
"""
