"""Building again whenever something that the last build looked at changes."""
