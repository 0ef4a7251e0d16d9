"""What can be done with a row, whichever tab or page shows it."""

from functools import partial
from typing import TYPE_CHECKING, get_args

from hud.checkpoints import Checkpoint
from hud.history.store import History, SessionRow
from hud.services import restore
from hud.services.restore import RestoreRequest
from hud.state.alerts import Alert
from hud.state.attribution import hook_names
from hud.state.attribution.model import Hook
from hud.ui import settings
from hud.ui.notify import copy_by_program
from hud.ui.panels.files import ChangedFile
from hud.ui.panels.hook_timings import HookRow
from hud.ui.sources import Live, Replayed
from hud.ui.theme import Theme
from hud.ui.view import Key

if TYPE_CHECKING:
    from hud.ui.app import HudApp

FASTEST_REPLAY = 1024


def for_row(app: "HudApp", item: object) -> list[Key]:
    keys = []
    if isinstance(item, SessionRow):
        keys.append(Key("enter", "open", partial(visit, app, item.id)))
        keys += [Key("j", "jump", partial(_jump, app, item))] * (item.status != "ended")
    elif item is not None:
        keys.append(Key("enter", "details", partial(_show_details, app, item)))
    if isinstance(item, Checkpoint) and app.source.is_live:
        keys += _restore_keys(app, item, paths=())
    if isinstance(item, ChangedFile) and app.source.is_live:
        keys += _restore_keys(app, item.checkpoint, paths=(item.change.path,))
    if isinstance(item, HookRow):
        keys.append(
            Key("m", "unmute" if item.muted else "mute", partial(_mute, app, item.hook, not item.muted))
        )
    else:  # the chosen alert's hook, or with nothing chosen the first that has one
        alerts = [item] if isinstance(item, Alert) else app.snapshot.alerts if item is None else ()
        if command := next((alert.command for alert in alerts if alert.command), None):
            hook = Hook(command, "", hook_names.short_name(command))
            keys += [Key("m", "mute", partial(_mute, app, hook, True))] * (len(app.views) == 1 or bool(item))
    if waiting := app.others.selected:
        keys.append(Key("j", "", partial(_jump, app, waiting)))
    return keys


def for_source(app: "HudApp") -> list[Key]:
    source = app.source
    if isinstance(source, Live) and source.visiting and len(app.views) == 1 and not app.view.search:
        return [Key("escape", "back to your session", partial(visit, app, None))]
    if isinstance(source, Replayed) and not source.replay.finished:
        replay = source.replay
        return [
            Key(
                "space",
                "play" if replay.paused else "pause",
                partial(setattr, replay, "paused", not replay.paused),
            ),
            Key("+", "faster", partial(setattr, replay, "speed", min(replay.speed * 2, FASTEST_REPLAY))),
            Key("-", "slower", partial(setattr, replay, "speed", max(replay.speed / 2, 1 / 8))),
        ]
    return []


def visit(app: "HudApp", session: str | None) -> None:
    if isinstance(app.source, Live):
        app.source.visiting = session
        app.look_again()
    app.open_tab(0)


def show_help(app: "HudApp") -> None:
    from hud.ui.views.help import HelpPage

    if isinstance(app.view, HelpPage):
        app.close(app.view)
    else:
        app.open(HelpPage(app))


def next_theme(app: "HudApp") -> None:
    names = get_args(settings.ThemeName)
    if app.look.name not in names:
        app.say("NO_COLOR is set, so there is no other theme.", "warn")
        return
    name = names[(names.index(app.look.name) + 1) % len(names)]
    app.look = Theme(name, app.settings.ascii)
    app.slow.ask("theme", lambda _: settings.save_theme(name), lambda _: app.say(f"Theme: {name}"))


def copy(app: "HudApp", words: str) -> None:
    app.copy_to_clipboard(words)
    app.slow.ask("copy", lambda _: copy_by_program(words), lambda _: app.say("Sent to the clipboard."))


def _show_details(app: "HudApp", item: object) -> None:
    from hud.ui.views.details import DetailsPage

    app.open(DetailsPage(app, item))


def _restore_keys(app: "HudApp", checkpoint: Checkpoint, paths: tuple[str, ...]) -> list[Key]:
    keys = []
    if undo := restore.to_undo(checkpoint, paths):
        keys.append(Key("u", "undo file" if paths else "undo", partial(_restore, app, undo)))
    keys.append(Key("r", "restore", partial(_restore, app, RestoreRequest(checkpoint.id, paths))))
    return keys


def _restore(app: "HudApp", request: RestoreRequest) -> None:
    from hud.ui.views.restore import RestorePage

    app.open(RestorePage(app, request))


def _jump(app: "HudApp", row: SessionRow) -> None:
    def focus(_: History) -> bool:
        from hud.pane import jump_to

        return row.pid is not None and jump_to(row.pid)

    def report(arrived: bool) -> None:
        if not arrived:
            app.say(f"hud knows of no pane for {row.agent} in {row.project}.", "warn")

    app.slow.ask("jump", focus, report)


def _mute(app: "HudApp", hook: Hook, muted: bool) -> None:
    """By its command: a name such as check.sh may be another project's hook too."""

    def write(_: History) -> None:
        if muted:
            settings.mute(hook.command)
        else:
            settings.unmute(
                [hook.command, hook.name, *hook.candidates, *map(hook_names.short_name, hook.candidates)]
            )

    def done(_: None) -> None:
        app.say(f"Muted {hook.name}. Unmute it in the Hooks tab." if muted else f"Unmuted {hook.name}.")
        app.look_again()

    app.slow.ask(("mute", hook.command), write, done)
