"""What the command at hand has itself made in a temporary folder. Nothing of the user's can be lost there."""

import os

from hud.guard import places
from hud.guard.places import Places, within


class Scratch:
    """Paths given to its methods are absolute."""

    def __init__(self, where: Places) -> None:
        self._places = where
        self._made: set[str] = set()
        self._cleared: set[str] = set()
        self._filled: set[str] = set()
        self._worktrees: set[str] = set()
        self._own_remotes: dict[str, set[str]] = {}  # by the folder of the repository that has them
        self._names = 0

    def fresh_name(self, template: str) -> str:
        """Stands for the name that mktemp picks."""
        self._names += 1
        return f"{template}{self._names}"

    def note_removed(self, path: str) -> None:
        self._cleared.add(places.resolve(path, follow=False))

    def note_made(self, path: str) -> None:
        """As by `mkdir -p`: a folder that was there before is not the command's, and new parents are."""
        path = places.resolve(path)
        while self._is_vacant(path) and self._places.is_temporary(path):
            self._made.add(path)
            path = os.path.dirname(path)

    def _is_vacant(self, path: str) -> bool:
        return not os.path.lexists(path) or any(within(path, folder) for folder in self._cleared)

    def note_foreign(self, path: str) -> None:
        """Something of the user's is moved or linked to `path`, so no folder around it is safe."""
        path = places.resolve(path)
        self._made = {folder for folder in self._made if not within(path, folder)}

    def note_filled(self, path: str) -> None:
        """The command gives a file all of its content."""
        if self.owns(path):
            self._filled.add(places.resolve(path))

    def note_unknown_content(self, path: str) -> None:
        if self._filled:
            self._filled.discard(places.resolve(path))

    def note_worktree(self, path: str) -> None:
        self._worktrees.add(places.resolve(path))

    def shares_history(self, path: str) -> bool:
        """A worktree's files are the command's own, but its branches and stashes are the user's."""
        return any(within(places.resolve(path), folder) for folder in self._worktrees)

    def note_remote(self, repository: str, name: str, is_own: bool) -> None:
        names = self._own_remotes.setdefault(places.resolve(repository), set())
        if is_own:
            names.add(name)
        else:
            names.discard(name)

    def owns_remote(self, repository: str, name: str) -> bool:
        return name in self._own_remotes.get(places.resolve(repository), ())

    def owns(self, path: str) -> bool:
        if not self._made:
            return False
        path = places.resolve(path)
        return any(within(path, folder) for folder in self._made)

    def has_filled(self, path: str) -> bool:
        """Another file there may be a copy of a real secret."""
        return path in self._filled and self.owns(path)
