"""Which critics the settings ask for, and how each is built. Each is imported only when asked for."""

import logging
import threading
from dataclasses import dataclass, replace
from typing import assert_never

from reviewer.domain import (
    Change,
    Critic,
    CriticName,
    Critique,
    InputError,
    ModelUnavailableError,
    Progress,
    no_progress,
)
from reviewer.models import CallCache
from reviewer.settings import Settings


def critic_names(settings: Settings) -> tuple[CriticName, ...]:
    if settings.critics:
        return tuple(dict.fromkeys(settings.critics))
    return (CriticName.MODEL if settings.has_endpoint else CriticName.BUILTIN), CriticName.ANALYZERS


class Panel:
    """Keeps the critics that it builds, since they learn what their server refuses and may be slow to load."""

    def __init__(self, cache: CallCache) -> None:
        self._cache = cache
        self._built: dict[Settings, list[Critic]] = {}
        self._lock = threading.Lock()

    def critics(self, settings: Settings) -> list[Critic]:
        key = settings.model_copy(update={"skip": ()})
        with self._lock:
            if key not in self._built:
                self._built[key] = self._build_all(settings)
            return self._built[key]

    def _build_all(self, settings: Settings) -> list[Critic]:
        try:
            return [self._build(name, settings) for name in critic_names(settings)]
        except ModelUnavailableError as error:
            if settings.critics:
                raise
            note = f"The built-in critic did not run, so only the analyzers did. {error}"
            logging.getLogger(__name__).warning(note)
            return [_Noting(self._build(CriticName.ANALYZERS, settings), note)]

    def _build(self, name: CriticName, settings: Settings) -> Critic:
        cache = self._cache if settings.cache else None
        match name:
            case CriticName.MODEL:
                from reviewer.models import Endpoint

                from .prompted import PromptedCritic

                if not settings.has_endpoint:
                    raise InputError("The model critic needs a model: pass --model, or --base-url for a local server.")
                return PromptedCritic(Endpoint(settings), cache, settings)
            case CriticName.BUILTIN:
                from reviewer.models.weights import prepared

                from .builtin import BuiltinCritic, Head, Judge

                return BuiltinCritic(Judge(prepared(settings.builtin_dir), Head.shipped(), cache), settings.time_budget)
            case CriticName.ANALYZERS:
                from .analyzers import AnalyzersCritic

                return AnalyzersCritic(settings.findings)
            case _:
                assert_never(name)


@dataclass(frozen=True)
class _Noting:
    """A critic whose every critique carries one more note."""

    critic: Critic
    note: str

    @property
    def name(self) -> str:
        return self.critic.name

    def critique(self, change: Change, progress: Progress = no_progress) -> Critique:
        critique = self.critic.critique(change, progress)
        return replace(critique, notes=(self.note, *critique.notes))
