"""A tool request in, a verdict out. It stops accidents; it is not a sandbox."""
