"""The `[team]` table of the user's own `reviewer.toml`: who may use the web app."""

from pydantic import BaseModel, ConfigDict


class TeamSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)
