"""Opening a database, bringing it up to date, and transactions on it."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlmodel import Session

from reviewer.domain import InputError, StoreError

MIGRATIONS = Path(__file__).parent / "migrations"
_VERSION = sa.table("alembic_version", sa.column("version_num"))
_LOCK_WAIT_SECONDS = 30


class Database:
    """`location` is a path or an SQLAlchemy URL."""

    def __init__(self, location: str) -> None:
        self._engine = _engine_for(location)
        self._sqlite = self._engine.dialect.name == "sqlite"
        # Threads that queue here are served in turn; on SQLite's own lock they would poll.
        self._writer = threading.Lock()
        url = self._engine.url
        self.name = str(url.database) if self._sqlite else url.set(query={}).render_as_string(hide_password=True)
        # Closing folds SQLite's log into the main file, so that a copy of that file is whole.
        self.close = weakref.finalize(self, self._engine.dispose)
        try:
            if not self._is_current():
                self._upgrade()
        except StoreError:
            self.close()
            raise

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A session that sees one moment, whatever is written meanwhile."""
        with self._transaction("BEGIN") as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A session that no other writer overlaps. Once the block is left, what it wrote is on disk."""
        with self._writer, self._transaction("BEGIN IMMEDIATE") as session:
            yield session
            session.commit()

    def forget_deleted(self) -> None:
        """Empty SQLite's log, where the text of deleted rows lingers."""
        self._pragma("wal_checkpoint(TRUNCATE)")

    @contextmanager
    def _transaction(self, sqlite_begin: str) -> Iterator[Session]:
        with self._explaining_errors(), Session(self._engine, expire_on_commit=False) as session:
            if self._sqlite:
                session.connection().exec_driver_sql(sqlite_begin)
            yield session

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            # The driver's own message, since SQLAlchemy's adds the statement and with it the user's text.
            raise StoreError(f"Cannot use the database {self.name}: {str(error.orig).strip()}.") from error
        except UnicodeEncodeError:
            raise InputError("Some text is not valid Unicode, so nothing was stored. Check the locale.") from None

    def _pragma(self, pragma: str) -> None:
        if self._sqlite:
            with self._explaining_errors(), self._engine.connect() as connection:
                connection.exec_driver_sql(f"PRAGMA {pragma}")

    def _is_current(self) -> bool:
        """Only reads, so that a database which is not ours to change is left untouched."""
        known = sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("*.py"))
        with self.read() as session:
            tables = sa.inspect(session.connection()).get_table_names()
            if not tables:
                return False
            if not {_VERSION.name, "verdict"} <= set(tables):
                raise StoreError(f"{self.name} belongs to another program. Set REVIEWER_DB to a new database.")
            version = session.connection().scalar(sa.select(_VERSION))
        if version not in known:
            raise StoreError(
                f"The database {self.name} was written by a newer version of reviewer (its format is {version}, "
                f"this version reads up to {known[-1]}). It is unchanged; upgrade reviewer to open it."
            )
        return bool(version == known[-1])

    def _upgrade(self) -> None:
        from alembic import command
        from alembic.config import Config

        with self.write() as session:
            config = Config(attributes={"connection": session.connection()})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")
        self._pragma("journal_mode = WAL")


def _engine_for(location: str) -> sa.Engine:
    try:
        url = sa.make_url(location) if "://" in location else sa.URL.create("sqlite", database=location)
        if url.get_backend_name() != "sqlite":
            return sa.create_engine(url, pool_pre_ping=True, hide_parameters=True)
    except (ArgumentError, ValueError):
        raise InputError("REVIEWER_DB is neither a path nor an SQLAlchemy URL that is known here.") from None
    except ModuleNotFoundError as error:
        raise InputError(f"REVIEWER_DB needs the database driver {error.name}, which is not installed.") from None
    if url.database in (None, "", ":memory:"):
        raise InputError("REVIEWER_DB must name a file: verdicts kept in memory would be lost.")
    path = _private_file(Path(str(url.database)).expanduser().absolute())
    engine = sa.create_engine(
        url.set(database=str(path)),
        # With no isolation level the driver leaves BEGIN to us, which makes reads and migrations atomic too.
        connect_args={"timeout": _LOCK_WAIT_SECONDS, "isolation_level": None},
        max_overflow=-1,
        hide_parameters=True,
    )
    sa.event.listen(engine, "connect", _configure_sqlite)
    return engine


def _private_file(path: Path) -> Path:
    """Diffs may hold secrets, so a new database is readable by its owner alone."""
    if path.is_dir():
        raise StoreError(f"The database {path} is a folder. Name a file, such as {path / 'reviewer.db'}.")
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
    except OSError as error:
        raise StoreError(f"Cannot create the database {path}: {error.strerror}.") from None
    return path


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")
