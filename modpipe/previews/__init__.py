"""`preview`: a mod in the browser, live or as static files."""
