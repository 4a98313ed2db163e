"""Real git repositories for tests."""

import subprocess
from pathlib import Path


class Repo:
    """A new repository on the branch `main`. `Repo(tmp_path / "r").commit({"app.py": "x = 1\\n"})` gives an id."""

    def __init__(self, path, *options):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--initial-branch=main", *options)

    def output(self, *arguments):
        identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com", "-c", "commit.gpgSign=false"]
        return subprocess.run(["git", *identity, *arguments], cwd=self.path, check=True, capture_output=True).stdout

    def git(self, *arguments):
        return self.output(*arguments).decode().strip()

    def write(self, files):
        """Each value is text or bytes, written exactly, or None to delete the file."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files=None, message="Change things"):
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")
