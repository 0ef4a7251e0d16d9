"""The net change of a session or of a range of checkpoints, with the origins of each hunk."""

from contextlib import suppress

from hud.base.errors import HudError
from hud.checkpoints import turns
from hud.checkpoints.compare import Side, side_of
from hud.checkpoints.diffs import explaining_damage
from hud.checkpoints.log import Log
from hud.checkpoints.review import marks, split, stages
from hud.checkpoints.review.model import FileChange, Hunk, Origin, Review, Scope
from hud.checkpoints.review.patch import NO_BLOB, HunkComparison
from hud.checkpoints.review.trail import Touch, Trail
from hud.checkpoints.store import Store


def review(project: str, scope: Scope) -> Review:
    """The lock is held only to read the files, so that no hook waits for a long diff."""
    store = Store.of(project)
    now = None
    with store.locked():
        log = Log(store, project)
        span = stages.span_of(log, scope)
        marked = marks.read(store)
        with explaining_damage(log, span.old):
            old = side_of(log, span.old)
            if scope.unreviewed:
                old = old._replace(tree=marks.tree_as_reviewed(store, span, marked))
        if span.new:
            new = side_of(log, span.new)
            at = span.new.checkpoint.at
        else:
            now = stages.snapshot_now(log)
            new = Side(now.tree, now.left_out)
            at = now.at

    with explaining_damage(log, *[record for record in log.records if record.id >= span.old.id]):
        files = HunkComparison(store, old, new, scope.paths).files()
        trail = Trail(store, span.old.tree, stages.stages(log, span, now), scope.paths)
        trail.read_lines([file.path for file in files if _has_several_writers(file, trail)])
    files = [_described(file, trail, marked.get(file.path)) for file in files]
    if span.session:
        files = [file for file in files if not _is_only_other_sessions(log, file, span.session)]
    if scope.unreviewed:
        files = [file for file in files if not file.reviewed]
    return Review(project, span.session, span.old.id, span.new.id if span.new else None, at, files)


def project_with_session(start: str, nearest: str) -> str:
    """The project that has checkpoints of that session; `nearest`, if it does or none does."""
    if stages.sessions_like(Log.of(nearest), start):
        return nearest
    for store in Store.every():
        with suppress(HudError):  # a newer hud's
            log = Log(store)
            if stages.sessions_like(log, start):
                return log.project
    return nearest


def _has_several_writers(file: FileChange, trail: Trail) -> bool:
    return bool(file.hunks) and len(trail.touches.get(file.path, ())) > 1


def _described(file: FileChange, trail: Trail, mark: marks.Mark | None) -> FileChange:
    touches = trail.touches.get(file.path, [])
    origins = tuple(touch.origin for touch in touches)
    if _has_several_writers(file, trail):
        hunks = _hunks_by_origin(file, trail, touches)
        origins = split.oldest_first(origin for hunk in hunks for origin in hunk.origins)
    else:
        hunks = [Hunk(*hunk[:-1], origins) for hunk in file.hunks]  # `_replace` takes three times as long
    reviewed = mark is not None and mark.entry == file.after
    return file._replace(hunks=hunks, origins=origins, reviewed=reviewed)


def _hunks_by_origin(file: FileChange, trail: Trail, touches: list[Touch]) -> list[Hunk]:
    writers = trail.writers(touches)
    removers = trail.removers(touches, file.before.blob.encode() if file.before else NO_BLOB)
    return [part for hunk in file.hunks for part in split.by_origin(hunk, writers, removers)]


def _is_only_other_sessions(log: Log, file: FileChange, session: str) -> bool:
    def is_foreign(origin: Origin) -> bool:
        return origin.session not in ("", session) and turns.root_of(log, origin.session) != session

    return bool(file.origins) and all(map(is_foreign, file.origins))
