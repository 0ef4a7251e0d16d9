"""What the finders hand back.

They run inside hooks, so a pattern is compiled only once its hint is in the text. No pattern can rescan: a
repeat is bounded, or always ends in a match, or cannot start again inside itself.
"""

import re
from functools import cache
from typing import NamedTuple

MASK = "[redacted]"
PRIVATE_KEY = "a private key"
PASSWORD = "a password"
CREDENTIAL = "a credential"

compiled = cache(re.compile)


class Span(NamedTuple):
    start: int
    end: int
    what: str = CREDENTIAL
