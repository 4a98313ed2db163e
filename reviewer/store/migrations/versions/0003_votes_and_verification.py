"""Votes, verifications and the candidates of beam searches."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("critique", sa.Column("searches", sa.Text(), nullable=False, server_default="[]"))
    op.add_column("appearance", sa.Column("agreement", sa.Float()))
    op.add_column("appearance", sa.Column("verification", sa.Text()))
    op.add_column("sample", sa.Column("confidence", sa.Float()))
