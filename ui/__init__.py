"""The web app. It holds no SQL and no statistics."""
