"""How often the critic, and a person with the critic, are right."""

from .glossary import Figure, figures, tally
from .intervals import Observation, Rate, rate
from .meter import Meter
from .metrics import Counts, Metrics, measure

__all__ = ["Counts", "Figure", "Meter", "Metrics", "Observation", "Rate", "figures", "measure", "rate", "tally"]
