"""`plan` chooses the pictures, and `run` enlarges them, by itself or through a `folder` and an `upscaler`."""
