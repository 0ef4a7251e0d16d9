"""Doctor's checks of hud's own settings files."""

import os
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from hud.base import checkpoint_settings, config, guard_settings, paths
from hud.base.errors import ConfigError
from hud.base.privacy import Privacy
from hud.base.secret_paths import SecretPaths
from hud.checks import settings as check_settings
from hud.costs.settings import PriceSettings
from hud.diagnose.findings import Finding, from_message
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
    "prices": PriceSettings,
}


def check(project: str, schemas: Mapping[str, Any]) -> Iterator[Finding]:
    mistakes = _mistakes(project, schemas)
    for mistake in mistakes:
        yield from_message("config", mistake, "correct the file")
    if not mistakes:
        yield from _check_trust(project)


def _mistakes(project: str, schemas: Mapping[str, Any]) -> list[str]:
    """Each once, though several readers may trip over it."""
    mistakes = []
    for read in _readers(project, schemas):
        try:
            read()
        except ConfigError as error:
            if str(error) not in mistakes:
                mistakes.append(str(error))
    return mistakes


def _readers(project: str, schemas: Mapping[str, Any]) -> Iterator[Callable[[], object]]:
    """Every section of both files, trusted or not, and then what only the parts themselves can judge."""
    for section, schema in schemas.items():
        yield partial(config.user_values, section, schema)
        yield partial(config.project_values, section, schema, project)
    yield partial(pane_settings.load, project)
    yield partial(SecretPaths, project)
    yield partial(_check_rule_names, project)
    yield partial(check_settings.load, project, by_hand=True)


def _check_trust(project: str) -> Iterator[Finding]:
    path = os.path.join(project, paths.PROJECT_CONFIG)
    if not os.path.isfile(path) or os.path.getsize(path) == 0:
        return
    _, trusted = config.project_values("history", Privacy, project)
    if not trusted:
        what = "this file is not trusted, so it can only tighten the guard"
        yield Finding("note", "config_untrusted", what, "read it, then run: hud trust", file=path)


def _check_rule_names(project: str) -> None:
    for settings in guard_settings.load(project):
        for rule in settings.disabled_rules:
            if rule not in RULES:
                raise ConfigError(f"guard.disabled_rules names {rule!r}; valid values: {', '.join(RULES)}")
