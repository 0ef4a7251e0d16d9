"""The tabs, in the order of their keys. Tab `name` is the class `NameTab` in `screens/name.py`."""

import importlib
from typing import Any

TABS = ("live", "timeline", "hooks", "checkpoints", "guard", "sessions", "usage")


def screen_class(tab: str) -> Any:
    """Loads that tab's code."""
    return getattr(importlib.import_module(f"hud.ui.screens.{tab}"), f"{tab.title()}Tab")
