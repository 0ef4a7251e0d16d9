"""Turns snapshots into checkpoints, and works out whose changes each one holds."""

import os

from hud.base import git
from hud.checkpoints import background, clock, credit, trees, turns
from hud.checkpoints.compare import Comparison, Side, side_of
from hud.checkpoints.credit import NO_SOURCES, Credit, Share, Sources
from hud.checkpoints.log import Log, Record
from hud.checkpoints.model import MAX_LISTED_SKIPS, Change, Checkpoint, CheckpointResult, Occasion
from hud.checkpoints.snapshot import Snapshot
from hud.checkpoints.store import Damaged
from hud.checkpoints.work import CreditedTurn


def add(log: Log, snapshot: Snapshot, occasion: Occasion, sources: Sources = NO_SOURCES) -> CheckpointResult:
    """Enter a snapshot in the log, which the caller then saves."""
    background.discover(log, occasion, sources.transcripts)
    latest = log.latest()
    # It, too, may have been reading when the agent went on.
    latest_is_late = latest is not None and clock.in_order(occasion.deadline, latest.checkpoint.at)
    if latest and latest_is_late:
        latest = latest._replace(checkpoint=latest.checkpoint._replace(late=True))
        log.put(latest)

    if latest and _can_reuse(log, latest, snapshot, occasion):
        new = False
        late = latest_is_late
        records = [_reuse(log, latest, snapshot)]
        log.put(records[0])
    else:
        new = True
        late = snapshot.at > occasion.deadline
        records = _add_records(log, latest, snapshot, occasion, late, sources)
    record = records[-1]
    log.damaged.pop(record.id, None)
    _update_project_facts(log, snapshot, occasion)
    first_tree = snapshot.tree
    if new and turns.root_of(log, occasion.session) == occasion.session:
        first_tree = _tree_before_agents_changes(log, records)
    turns.update(log, occasion, tree="" if late else first_tree)
    background.note_ends(log, occasion)
    return CheckpointResult(log.with_checks_and_damage(record), new, late, snapshot.left_out.skipped_files())


def _can_reuse(log: Log, record: Record, snapshot: Snapshot, occasion: Occasion) -> bool:
    if occasion.name or occasion.moment in ("safety", "tested"):
        return False
    return record.tree == snapshot.tree and record.id not in log.damaged


def _reuse(log: Log, record: Record, snapshot: Snapshot) -> Record:
    """It now stands for this moment too, so a restore must spare what is left out now as well."""
    left_out = trees.left_out(log.store, record.left_out).merged_with(snapshot.left_out)
    skipped = left_out.skipped_files()
    checkpoint = record.checkpoint._replace(skipped=skipped[:MAX_LISTED_SKIPS], skipped_count=len(skipped))
    return Record(checkpoint, log.store.write_note(left_out), record.editors, seen=snapshot.at)


def _add_records(
    log: Log, latest: Record | None, snapshot: Snapshot, occasion: Occasion, late: bool, sources: Sources
) -> list[Record]:
    """One for each author and turn that has a share in the changes. The last holds the snapshot."""
    editors = _editors(log, occasion, late)
    default = credit.by_default(log, latest, occasion, editors)
    changes = _changes_since(log, latest, snapshot)
    if latest is None or changes is None:
        record = _new_record(log, snapshot, occasion, late, editors)
        if occasion.moment == "stop" and default.turn:
            record = _of_turn(record, default.turn)
        log.put(record)
        return [record]

    shares = credit.share_out(log, latest, changes, occasion, default, sources)
    if len(shares) > 1 and not _can_split(log, latest, snapshot):
        shares = [credit.undivided(changes, default)]
    records = []
    parent = latest
    for share in shares:
        held = snapshot
        if share is not shares[-1]:
            from hud.checkpoints import interim

            held = interim.snapshot(log, parent, snapshot, share.changes)
        record = _new_record(log, held, occasion, late, editors)
        parent = _with_changes(_credited(log, record, share.credit, default), parent, share)
        log.put(parent)
        records.append(parent)
    return records


def _can_split(log: Log, latest: Record, snapshot: Snapshot) -> bool:
    from hud.checkpoints import interim  # few checkpoints have several authors

    return interim.can_be_made(log, latest, snapshot)


def _new_record(log: Log, snapshot: Snapshot, occasion: Occasion, late: bool, editors: list[str]) -> Record:
    skipped = snapshot.left_out.skipped_files()
    checkpoint = Checkpoint(
        id=_choose_id(log, snapshot, occasion),
        at=snapshot.at,
        moment=occasion.moment,
        tree=snapshot.tree,
        parent=None,
        author="unknown",
        files=None,
        added=None,
        removed=None,
        total_files=snapshot.total_files,
        prompt=occasion.prompt,
        name=occasion.name,
        agent=occasion.agent,
        session=occasion.session,
        branch=git.branch(log.project),
        late=late,
        skipped=skipped[:MAX_LISTED_SKIPS],
        skipped_count=len(skipped),
        checks={},
    )
    return Record(checkpoint, log.store.write_note(snapshot.left_out), editors, seen=snapshot.at)


def _credited(log: Log, record: Record, given: Credit, default: Credit) -> Record:
    if given.author == "restore":
        return record._replace(editors=[])
    if given.author != "agent" or record.checkpoint.moment == "tested":
        return record
    if given.turn is None:
        return record._replace(checkpoint=record.checkpoint._replace(moment="stop", prompt=""))
    if given != default:
        record = record._replace(editors=[given.turn.session])
    log.turn_of[record.id] = given.turn.began
    return _of_turn(record, given.turn)


def _of_turn(record: Record, turn: CreditedTurn) -> Record:
    """Whatever the occasion was, it stands at the end of that turn's work so far."""
    checkpoint = record.checkpoint._replace(
        moment="stop", prompt=turn.prompt, agent=turn.agent, session=turn.session
    )
    return record._replace(checkpoint=checkpoint)


def _with_changes(record: Record, parent: Record, share: Share) -> Record:
    checkpoint = record.checkpoint._replace(
        parent=parent.id,
        author=share.credit.author,
        files=len(share.changes),
        added=sum(change.added or 0 for change in share.changes),
        removed=sum(change.removed or 0 for change in share.changes),
    )
    return record._replace(checkpoint=checkpoint)


def _tree_before_agents_changes(log: Log, added: list[Record]) -> str:
    """No turn has ended since a subagent made them, so the checks must count them as the next one's."""
    for record in added:
        if record.checkpoint.author == "agent" and record.checkpoint.parent:
            return log.find(record.checkpoint.parent).tree
    return added[-1].tree


def _changes_since(log: Log, record: Record | None, snapshot: Snapshot) -> list[Change] | None:
    """None if there is no record, or it has lost too much to be compared with."""
    if record is None:
        return None
    try:
        return Comparison(log.store, side_of(log, record), Side(snapshot.tree, snapshot.left_out)).changes
    except (Damaged, git.GitError):
        if record.id in log.damaged:
            return None
        raise


def _editors(log: Log, occasion: Occasion, late: bool) -> list[str]:
    editors = turns.running_sessions(log)
    may_have_edited = occasion.moment == "stop" or (occasion.moment == "prompt" and late)
    if may_have_edited and occasion.session not in editors:
        editors.append(occasion.session)
    return editors


def _choose_id(log: Log, snapshot: Snapshot, occasion: Occasion) -> int:
    """A turn that ends on the tree it last tested takes over that checkpoint."""
    if log.records and occasion.moment == "stop":
        last = log.records[-1].checkpoint
        if last.moment == "tested" and last.tree == snapshot.tree:
            return last.id
    return log.next_id


def _update_project_facts(log: Log, snapshot: Snapshot, occasion: Occasion) -> None:
    log.mount = _mount_point(log.project)
    if occasion.moment not in ("safety", "restored"):
        log.is_confirmed = True
    oldest = log.records[0].checkpoint
    if log.may_hold_worktrees(oldest):
        log.worktrees = sorted({*log.worktrees, *snapshot.worktrees})
    else:
        log.worktrees = []


def _mount_point(path: str) -> str:
    while not os.path.ismount(path):
        path = os.path.dirname(path)
    return path
