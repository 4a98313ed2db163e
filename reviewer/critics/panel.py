"""Which critics the settings ask for, and how each is built."""

import threading
from typing import assert_never

from reviewer.domain import Critic, CriticName, InputError
from reviewer.models import CallCache
from reviewer.settings import Settings


def critic_names(settings: Settings) -> tuple[CriticName, ...]:
    if settings.critics:
        return tuple(dict.fromkeys(settings.critics))
    return (CriticName.MODEL, CriticName.ANALYZERS) if settings.has_endpoint else (CriticName.ANALYZERS,)


class Panel:
    """Keeps each critic that it builds, since a critic learns what its server refuses and may be slow to load."""

    def __init__(self, cache: CallCache) -> None:
        self._cache = cache
        self._built: dict[tuple[CriticName, Settings], Critic] = {}
        self._lock = threading.Lock()

    def critics(self, settings: Settings) -> list[Critic]:
        with self._lock:
            for name in critic_names(settings):
                if (name, settings) not in self._built:
                    self._built[name, settings] = self._build(name, settings)
            return [self._built[name, settings] for name in critic_names(settings)]

    def _build(self, name: CriticName, settings: Settings) -> Critic:
        """Each is imported only when asked for."""
        cache = self._cache if settings.cache else None
        match name:
            case CriticName.MODEL:
                from reviewer.models import Endpoint

                from .prompted import PromptedCritic

                if not settings.has_endpoint:
                    raise InputError("The model critic needs a model: pass --model, or --base-url for a local server.")
                return PromptedCritic(Endpoint(settings), cache, settings)
            case CriticName.ANALYZERS:
                from .analyzers import AnalyzersCritic

                return AnalyzersCritic(settings.findings)
            case _:
                assert_never(name)
