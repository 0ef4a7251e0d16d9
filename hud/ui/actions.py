"""What can be done with a row, whichever tab or page shows it. The keys are in `keys.py`."""

from typing import TYPE_CHECKING

from textual.app import App

from hud.checkpoints import Checkpoint
from hud.history.store import History, SessionRow
from hud.services import inbox
from hud.state.alerts import Alert
from hud.state.attribution import hook_names
from hud.state.attribution.model import Hook
from hud.ui import keys, settings
from hud.ui.context import Context, SnapshotWanted
from hud.ui.screens.base import HudScreen
from hud.ui.sources import Live
from hud.ui.widgets.files import ChangedFile
from hud.ui.widgets.hook_timings import HookRow

if TYPE_CHECKING:  # the first paint need not wait for the code that restores
    from hud.services.restore import RestoreRequest


class RowActions(App[None], inherit_bindings=False):
    """The part of the app that acts on the chosen row. `can_NAME` says where `action_NAME` applies."""

    hud: Context

    @property
    def front(self) -> HudScreen:
        """The tab or page in sight, also while the palette lies over it."""
        return next(screen for screen in reversed(self.screen_stack) if isinstance(screen, HudScreen))

    @property
    def has_open_page(self) -> bool:
        return self.front is not self.screen_stack[0]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return keys.applies(self, action, parameters)

    def can_details(self) -> bool:
        return self.front.chosen is not None

    async def action_details(self) -> None:
        from hud.ui.screens.details import DetailsPage

        await self.push_screen(DetailsPage(self.hud, self.front.chosen))

    def can_copy_selection(self) -> bool:
        return bool(self.front.selections)

    def action_copy_selection(self) -> None:
        self.copy_to_clipboard(self.front.get_selected_text() or "")
        self.front.clear_selection()
        self.front.refresh_bindings()

    # Sessions.

    def can_visit(self) -> bool:
        return isinstance(self.front.chosen, SessionRow)

    async def action_visit(self) -> None:
        if isinstance(row := self.front.chosen, SessionRow):
            self._mark_seen(row)
            await self._visit(row.id)

    def can_leave_session(self) -> bool:
        return isinstance(self.hud.source, Live) and self.hud.source.visiting is not None

    async def action_leave_session(self) -> None:
        await self._visit(None)

    def can_jump(self) -> bool:
        row = self.front.chosen
        return isinstance(row, SessionRow) and row.status != "ended"

    def action_jump(self) -> None:
        if isinstance(row := self.front.chosen, SessionRow):
            self._jump(row)

    def can_jump_to_waiting(self) -> bool:
        return self.front.others.selected is not None

    def action_jump_to_waiting(self) -> None:
        if row := self.front.others.selected:
            self._jump(row)

    def can_mark_seen(self) -> bool:
        row = self.front.chosen
        return self.hud.source.is_live and isinstance(row, SessionRow) and inbox.is_unseen(row)

    def action_mark_seen(self) -> None:
        if isinstance(row := self.front.chosen, SessionRow):
            self._mark_seen(row)

    def can_mark_pinned_seen(self) -> bool:
        return not isinstance(self.front.chosen, SessionRow) and self.front.others.first_unseen is not None

    def action_mark_pinned_seen(self) -> None:
        if row := self.front.others.first_unseen:
            self._mark_seen(row)

    def _mark_seen(self, row: SessionRow) -> None:
        if self.hud.source.is_live:
            self.hud.queries.run(self, f"seen {row.id}", lambda _: inbox.mark_seen(row), lambda _: None)

    async def _visit(self, session: str | None) -> None:
        if isinstance(self.hud.source, Live):
            self.hud.source.visiting = session
            self.post_message(SnapshotWanted())
        await self.run_action("tab('live')")

    def _jump(self, row: SessionRow) -> None:
        def focus(_: History) -> bool:
            from hud.pane import jump_to

            return row.pid is not None and jump_to(row.pid)

        def report(arrived: bool) -> None:
            if arrived:
                self._mark_seen(row)
            else:
                self.notify(f"hud knows of no pane for {row.agent} in {row.project}.", severity="warning")

        self.hud.queries.run(self, "jump", focus, report)

    # Checkpoints.

    def can_restore(self) -> bool:
        return self._to_restore() is not None

    async def action_restore(self) -> None:
        await self._ask_to_restore(self._to_restore())

    def can_undo(self) -> bool:
        return isinstance(self.front.chosen, Checkpoint) and self._to_undo() is not None

    def can_undo_file(self) -> bool:
        return isinstance(self.front.chosen, ChangedFile) and self._to_undo() is not None

    async def action_undo(self) -> None:
        await self._ask_to_restore(self._to_undo())

    action_undo_file = action_undo

    def _checkpoint_and_paths(self) -> tuple[Checkpoint, tuple[str, ...]] | None:
        if not self.hud.source.is_live:
            return None
        match self.front.chosen:
            case Checkpoint() as checkpoint:
                return checkpoint, ()
            case ChangedFile(checkpoint, change):
                return checkpoint, (change.path,)
        return None

    def _to_restore(self) -> "RestoreRequest | None":
        if chosen := self._checkpoint_and_paths():
            from hud.services.restore import RestoreRequest

            checkpoint, paths = chosen
            return RestoreRequest(checkpoint.id, paths)
        return None

    def _to_undo(self) -> "RestoreRequest | None":
        if chosen := self._checkpoint_and_paths():
            from hud.services.restore import to_undo

            return to_undo(*chosen)
        return None

    async def _ask_to_restore(self, request: "RestoreRequest | None") -> None:
        from hud.ui.screens.restore import RestorePage

        if request:
            await self.push_screen(RestorePage(self.hud, request))

    # Hooks. They are muted by their command: a name such as check.sh may be another project's hook too.

    def can_mute(self) -> bool:
        return self._hook_to_mute() is not None

    def action_mute(self) -> None:
        if hook := self._hook_to_mute():
            said = f"Muted {hook.name}. Unmute it in the Hooks tab."
            self.hud.queries.run(
                self,
                f"mute {hook.command}",
                lambda _: settings.mute(hook.command),
                lambda _: self._tell(said),
            )

    def can_unmute(self) -> bool:
        row = self.front.chosen
        return isinstance(row, HookRow) and row.muted

    def action_unmute(self) -> None:
        if isinstance(row := self.front.chosen, HookRow):
            hook = row.hook
            members = [*hook.candidates, *map(hook_names.short_name, hook.candidates)]
            names = [*hook_names.all_names(hook), *members]
            said = f"Unmuted {hook.name}."
            self.hud.queries.run(
                self, f"mute {hook.command}", lambda _: settings.unmute(names), lambda _: self._tell(said)
            )

    def _hook_to_mute(self) -> Hook | None:
        """The chosen hook, or the chosen alert's, or with nothing chosen the first alert's that has one."""
        match self.front.chosen:
            case HookRow(hook=hook, muted=False):
                return hook
            case Alert() as alert:
                alerts = [alert]
            case None if not self.has_open_page:
                alerts = list(self.hud.snapshot.alerts)
            case _:
                return None
        alarm = next((alert for alert in alerts if alert.command), None)
        if alarm is None:
            return None
        session = self.hud.snapshot.session
        if session and alarm.hook in session.hooks:
            return session.hooks[alarm.hook]
        return Hook(alarm.command, "", hook_names.short_name(alarm.command))

    def _tell(self, words: str) -> None:
        self.notify(words)
        self.post_message(SnapshotWanted())
