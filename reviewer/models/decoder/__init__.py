"""A small Llama-family model, run in this process to score text. It writes none."""

from .decoder import Branch, Decoder, Floats, Stretch

__all__ = ["Branch", "Decoder", "Floats", "Stretch"]
