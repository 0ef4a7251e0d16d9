"""Doctor's checks of hud's own settings files."""

import os
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from hud.base import config, guard_settings, paths
from hud.base.errors import ConfigError
from hud.base.privacy import Privacy
from hud.base.secret_paths import SecretPaths
from hud.checkpoints import settings as checkpoint_settings
from hud.checks import settings as check_settings
from hud.diagnose.findings import Finding
from hud.guard.rules import RULES
from hud.pane import settings as pane_settings
from hud.state.alerts import AlertSettings

SCHEMAS: Mapping[str, Any] = {
    "alerts": AlertSettings,
    "checkpoints": checkpoint_settings.Settings,
    "checks": check_settings.Settings,
    "guard": guard_settings.GuardSettings,
    "history": Privacy,
    "pane": pane_settings.Settings,
}


def check(project: str, schemas: Mapping[str, Any]) -> Iterator[Finding]:
    """Every section of both files, trusted or not, and then what only the parts themselves can judge."""
    readers: list[Callable[[], object]] = []
    for section, schema in schemas.items():
        readers.append(partial(config.user_values, section, schema))
        readers.append(partial(config.project_values, section, schema, project))
    readers += [partial(reader, project) for reader in (pane_settings.load, SecretPaths, _rule_names)]
    readers.append(partial(check_settings.load, project, by_hand=True))
    mistakes: dict[str, None] = {}
    for reader in readers:
        try:
            reader()
        except ConfigError as error:
            mistakes[str(error)] = None
    for mistake in mistakes:
        cause, _, remedy = mistake.partition("; ")
        yield Finding("error", "config", cause, remedy or "correct the file")
    path = os.path.join(project, paths.PROJECT_CONFIG)
    if not mistakes and os.path.isfile(path) and os.path.getsize(path):
        _, trusted = config.project_values("history", Privacy, project)
        if not trusted:
            what = "this file is not trusted, so it can only tighten the guard"
            yield Finding("note", "config_untrusted", what, "read it, then run: hud trust", file=path)


def _rule_names(project: str) -> None:
    for settings in guard_settings.load(project):
        for rule in settings.disabled_rules:
            if rule not in RULES:
                raise ConfigError(f"guard.disabled_rules names {rule!r}; valid values: {', '.join(RULES)}")
