"""The commands that answer a question about a mod and write nothing."""
