"""In this level, which file does this texture get, and why?

`shelves` indexes the folders, `sources` ranks the lines and files that could apply, `choice` picks frames by
name, and `resolution` judges the picks by their headers.
"""
