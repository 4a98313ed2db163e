"""Each measurement in a sentence, so that the terminal and the web app say the same thing."""

from dataclasses import dataclass

from .intervals import Rate
from .metrics import Metrics

_NEEDS_VERDICTS = "Accept or reject some claims."
_NEEDS_CRITIQUE = "Accept or reject every claim of a review."
_NEEDS_SECOND = "It needs a second person's blind verdicts: one's own accepts always give 100%."


@dataclass(frozen=True, slots=True)
class Figure:
    name: str
    rate: Rate
    meaning: str
    needs: str
    """What to do when it cannot be measured yet."""

    @property
    def value(self) -> str:
        return "not yet" if self.rate.value is None else f"{self.rate.value:.1%}"

    @property
    def interval(self) -> str:
        return "" if self.rate.value is None else f"{self.rate.low:.0%} to {self.rate.high:.0%}"

    @property
    def sentence(self) -> str:
        return f"{self.meaning} {self.needs}" if self.rate.value is None else self.meaning


def figures(metrics: Metrics) -> list[Figure]:
    """The most important first."""
    judged = (
        f"{metrics.team_precision.n} of {metrics.counts.kept} kept claims were judged." if metrics.counts.kept else ""
    )
    return [
        Figure("Hallucination rate", metrics.hallucination_rate, "Claims rejected as false.", _NEEDS_VERDICTS),
        Figure(
            "Unlocated rate",
            metrics.unlocated_rate,
            "Claims that quote code which is not in the change. The hallucination rate cannot see them.",
            "No critic has made a claim.",
        ),
        Figure("Acceptance rate", metrics.acceptance_rate, "Claims accepted as real bugs.", _NEEDS_VERDICTS),
        Figure(
            "Team precision",
            metrics.team_precision,
            f"Claims kept by their first reviewer and confirmed independently. {judged}".rstrip(),
            _NEEDS_SECOND,
        ),
        Figure("Nitpick rate", metrics.nitpick_rate, "Claims rejected as true but trivial.", _NEEDS_VERDICTS),
        Figure(
            "Hallucination, at most",
            metrics.hallucination_upper_bound,
            "Claims rejected as false or with no reason.",
            _NEEDS_VERDICTS,
        ),
        Figure(
            "Hallucination per critique",
            metrics.hallucination_rate_per_critique,
            "Fully labelled critiques with at least one false claim.",
            _NEEDS_CRITIQUE,
        ),
        Figure(
            "Nitpicks per critique",
            metrics.nitpick_rate_per_critique,
            "Fully labelled critiques with at least one nitpick.",
            _NEEDS_CRITIQUE,
        ),
        Figure(
            "Automation bias",
            metrics.automation_bias,
            "Claims independently judged false that their first reviewer accepted.",
            "No claim has been independently judged false.",
        ),
    ]


def tally(metrics: Metrics) -> str:
    counts = metrics.counts
    return (
        f"Critics' claims: {counts.claims:,} ({counts.decided:,} accepted or rejected, {counts.unsure:,} unsure, "
        f"{counts.unlabelled:,} unlabelled, {counts.unlocated:,} unlocated). "
        f"Added by labellers: {counts.added:,}. Labellers: {counts.labellers:,}."
    )
