"""The `analyzers` critic: the bugs that static tools find and that the change introduced."""

from .critic import AnalyzersCritic
from .tools import ToolVersion, tool_versions

__all__ = ["AnalyzersCritic", "ToolVersion", "tool_versions"]
