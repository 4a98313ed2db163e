"""An AI code reviewer that tells you how often it is wrong."""
