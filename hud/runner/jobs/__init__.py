"""One module for each bundled hook, with `run(request: Request) -> Reply`."""
