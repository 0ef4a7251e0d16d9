"""The one family of expected failures."""


class HudError(Exception):
    """Something the user can put right. The message is one line: the cause, then the remedy."""


class ConfigError(HudError):
    """A mistake in a settings file."""


class TooBig(HudError):
    """Input past a stated size or depth. The message names the limit."""
