"""The size of context from which Gemini CLI compresses, before its next request."""

import math

from hud.agents.gemini.settings import GeminiSettings
from hud.events import FactsLearned
from hud.hookconfig.documents import merged

UNKNOWN = 0.0

_DEFAULT_THRESHOLD = 0.5
_DEFAULT_WINDOW = 1_048_576  # the client takes this for any model that it has no other figure for
_WINDOWS = {"gemma-4-31b-it": 256_000, "gemma-4-26b-a4b-it": 256_000}
# Each replaces compression with a management of the context that has no one limit.
_EXPERIMENTS = ("contextManagement", "generalistProfile", "powerUserProfile", "stressTestProfile")


def threshold(settings: GeminiSettings, directory: str) -> float:
    """The share of the window that the settings give."""
    layers = settings.layers(directory)
    experiments = merged(layers, "experimental")
    if any(layer.document.flaw for layer in layers) or any(map(experiments.get, _EXPERIMENTS)):
        return UNKNOWN
    share = merged(layers, "model").get("compressionThreshold", _DEFAULT_THRESHOLD)
    if type(share) not in (int, float) or not share > 0:  # at 0, the client asks its server
        return UNKNOWN
    return float(min(share, 1))


def of_model(at: float, model: str, share: float) -> FactsLearned:
    window = _WINDOWS.get(model, _DEFAULT_WINDOW)
    return FactsLearned(at=at, model=model, window=window, limit=math.ceil(window * share))
