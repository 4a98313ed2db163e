"""The server's half of the review page. The browser's half is in `static/review`."""

from .routes import PREFIX, routes
from .tickets import Ticket, Tickets

__all__ = ["PREFIX", "Ticket", "Tickets", "routes"]
