"""A replacement held against the stock texture: whether it is a repaint, and what is carried over to it.

Packs must have the same bytes on every machine. So sums over many pixels are taken in integers, and floats
meet only in single additions, multiplications and divisions, which every processor rounds alike.
"""
