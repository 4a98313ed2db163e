"""The Streamlit pages, one to a module."""

from .navigation import show_page

__all__ = ["show_page"]
