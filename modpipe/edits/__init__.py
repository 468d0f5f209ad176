"""Commands that add to a mod or change it."""
