"""A texture's frames and maps, and the steps that make files of them."""
