"""Which hook ran when, and for how long, from sources that each tell only a part of it."""
