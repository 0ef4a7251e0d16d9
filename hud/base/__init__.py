"""What every other part may use. Standard library only, and light enough to load inside a hook."""
