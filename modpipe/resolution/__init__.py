"""In this level, which file does this texture get, and why?

`sources` ranks the `layers` that could apply, `choice` picks files by name, and `validation` checks them.
"""
