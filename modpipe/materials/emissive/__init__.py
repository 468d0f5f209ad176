"""Which pixels glow: `methods` chooses a way to tell, and `masks` and `lights` work on the pixels."""
