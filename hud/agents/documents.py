"""For a client that keeps some transcripts as one document, which it writes anew at each change."""

from typing import Protocol, runtime_checkable


@runtime_checkable
class DocumentReader(Protocol):
    def is_document(self, path: str) -> bool: ...

    def records_in(self, document: bytes) -> list[bytes]:
        """Oldest first. One is translated again whenever its bytes change. Raises Malformed."""
