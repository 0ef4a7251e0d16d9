"""The usage ledger: a row for each request to a model, with no text, kept after its session has gone.

It is a database of its own, so that filling it never holds up the history, and retention never reaches it.
"""

from hud.history.ledger.reading import Chain, Ledger, PastSession, Selection

__all__ = ["Chain", "Ledger", "PastSession", "Selection"]
