import os
import subprocess

import pytest

from reviewer.changes import EmptyDiff, read_changes, read_revision
from reviewer.domain import InputError
from tests.support.repos import Repo

OLD = "".join(f"line {number}\n\n" for number in range(15))
NEW = OLD.replace("line 3\n", "three\n").replace("line 9\n", "nine\n")
links = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")


@pytest.fixture
def repo(tmp_path):
    repo = Repo(tmp_path / "repo")
    repo.commit({"src/app.py": OLD, "other.py": "x = 1\n"}, "First")
    return repo


def work(folder, **options):
    [change] = read_changes([], repo=folder, **options)
    assert not isinstance(change, InputError), change
    return change


def listing(change):
    return {file.path: file.skipped or file.status for file in change.files}


def test_a_commit(repo):
    base, head = repo.git("rev-parse", "HEAD"), repo.commit({"src/app.py": NEW.replace("\n", "\r\n")}, "Fix é\n\nWhy.")
    change = read_revision(repo.path, "HEAD")
    assert (change.title, change.description, change.base_commit, change.head_commit) == ("Fix é", "Why.", base, head)
    assert (change.files[0].content, change.files[0].old_content()) == (NEW, OLD)
    assert (change.base.read("src/app.py"), change.head.read("src/app.py")) == (OLD, NEW)
    assert change.head.paths() == ["other.py", "src/app.py"]


@pytest.mark.parametrize("hashing", ["sha1", "sha256"])
def test_a_root_commit(tmp_path, hashing):
    repo = Repo(tmp_path, f"--object-format={hashing}")
    change = read_revision(repo.path, repo.commit({"a.py": "a\n"}))
    assert (listing(change), change.base_commit, change.base.paths()) == ({"a.py": "added"}, None, [])


def test_ranges_start_at_the_merge_base_and_merges_at_the_first_parent(repo):
    repo.git("switch", "-c", "topic")
    repo.commit({"topic.py": "t\n"})
    repo.git("switch", "main")
    repo.commit({"main.py": "m\n"})
    for revision in ("main..topic", "main...topic", "..topic"):
        assert listing(read_revision(repo.path, revision)) == {"topic.py": "added"}
    repo.git("merge", "topic", "--no-edit")
    assert listing(read_revision(repo.path, "HEAD")) == {"topic.py": "added"}
    with pytest.raises(EmptyDiff):
        read_revision(repo.path, "main..topic")


@pytest.mark.parametrize("name", ["--output=made", "HEAD..--output=made", "other.py", "HEAD:src", "", "a\0", "^HEAD"])
def test_only_a_commit_is_a_revision(repo, name):
    with pytest.raises(InputError, match="not a commit"):
        read_revision(repo.path, name)
    assert repo.git("status", "--short") == ""


def test_a_shallow_clones_oldest_commit_is_not_taken_for_a_root(repo, tmp_path):
    repo.commit({"src/app.py": NEW})
    repo.git("clone", "--depth=1", repo.path.as_uri(), str(tmp_path / "clone"))
    with pytest.raises(InputError, match="unshallow"):
        read_revision(tmp_path / "clone", "HEAD")


def test_a_partial_clone_is_not_fetched_into(repo, tmp_path):
    repo.commit({"src/app.py": NEW})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--filter=blob:none", repo.path.as_uri(), str(tmp_path / "clone"))
    with pytest.raises(InputError, match="partial clone"):
        read_revision(tmp_path / "clone", "HEAD")
    repo.git("-C", str(tmp_path / "clone"), "show")
    assert read_revision(tmp_path / "clone", "HEAD").files[0].content == NEW


def test_uncommitted_and_staged_work_from_a_subfolder(repo):
    assert list(read_changes([], repo=repo.path)) == []
    repo.write({"src/app.py": NEW, ".gitignore": ".env\n"})
    repo.git("add", "--all")
    repo.write({"src/app.py": "later\n", "other.py": None, "né w.py": "n\n", ".env": "KEY=1\n"})
    staged, everything = work(repo.path / "src", staged=True), work(repo.path / "src")
    assert listing(staged) == {".gitignore": "added", "src/app.py": "modified"}
    assert listing(everything) == {**listing(staged), "other.py": "deleted", "né w.py": "added"}
    assert (staged.head.read("src/app.py"), everything.head.read("src/app.py")) == (NEW, "later\n")
    assert everything.head.read(".env") is None


def test_work_before_the_first_commit(tmp_path):
    repo = Repo(tmp_path)
    assert list(read_changes([], repo=tmp_path)) == []
    repo.write({"a.py": "a\n"})
    Repo(tmp_path / "inner").write({"b.py": "b\n"})
    assert listing(work(tmp_path)) == {"a.py": "added", "inner": "submodule"}


def test_a_linked_worktree_is_the_same_repository(repo, tmp_path):
    repo.git("worktree", "add", str(tmp_path / "linked"))
    (tmp_path / "linked/other.py").write_bytes(b"x = 2\n")
    change = work(tmp_path / "linked")
    assert (listing(change), change.repository) == ({"other.py": "modified"}, str(repo.path.resolve()))


def test_a_sparse_checkout_has_deleted_nothing(repo):
    repo.git("sparse-checkout", "set", "--sparse-index", "docs")
    repo.write({"other.py": "x = 2\n", "outside/new.py": "n\n"})
    assert listing(work(repo.path)) == {"other.py": "modified", "outside/new.py": "added"}


def test_conflicts(repo):
    repo.git("switch", "-c", "topic")
    repo.commit({"other.py": "x = 2\n"})
    repo.git("switch", "main")
    repo.commit({"other.py": "x = 3\n"})
    with pytest.raises(subprocess.CalledProcessError):
        repo.git("merge", "topic")
    assert work(repo.path).files[0].content.startswith("<<<<<<<")
    assert "conflicts" in str(next(read_changes([], repo=repo.path, staged=True)))


def test_a_commit_hook_sees_the_index_that_git_names(repo, monkeypatch):
    repo.write({"other.py": "x = 2\n"})
    monkeypatch.setenv("GIT_INDEX_FILE", str(repo.path / ".git/next-index"))
    repo.git("add", "--all")
    assert listing(work(repo.path, staged=True)) == {"other.py": "modified"}


def test_nothing_is_written_to_the_repository(repo):
    def state():
        return {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file()}

    repo.git("config", "core.splitIndex", "true")
    repo.write({"src/app.py": NEW})
    repo.git("add", "--all")
    repo.write({"new.py": "n\n", "other.py": "x = 1\n"})
    before = state()
    assert [len(work(repo.path, staged=staged).files) for staged in (True, False)] == [1, 2]
    assert state() == before


def test_configuration_and_environment_change_nothing(repo, tmp_path, monkeypatch):
    repo.commit({"src/app.py": NEW, "other.py": None, "é.py": "x = 1\n"}, "Größe")
    repo.write({"src/app.py": OLD, "new.py": "n\r\n"})
    before = [read_revision(repo.path, "HEAD"), work(repo.path)]
    settings = """color.ui=always diff.noprefix=true diff.mnemonicPrefix=true diff.external=false diff.context=9
        diff.interHunkContext=20 diff.renames=false diff.renameLimit=1 diff.orderFile=missing diff.relative=true
        diff.algorithm=patience diff.suppressBlankEmpty=true diff.submodule=log diff.x.textconv=false
        diff.x.binary=true diff.default.binary=true core.quotePath=false core.bigFileThreshold=1 core.abbrev=4
        log.showSignature=true log.showRoot=false i18n.logOutputEncoding=UTF-16 format.pretty=oneline
        status.showUntrackedFiles=no core.safecrlf=true"""
    for setting in settings.split():
        repo.git("config", *setting.split("="))
    repo.write({".git/info/attributes": "*.py diff=x\n"})
    monkeypatch.setenv("GIT_DIR", str(Repo(tmp_path / "elsewhere").path / ".git"))
    for name, value in {"DIFF_OPTS": "-u0", "EXTERNAL_DIFF": "false", "LITERAL_PATHSPECS": "1"}.items():
        monkeypatch.setenv(f"GIT_{name}", value)
    assert [read_revision(repo.path / "src", "HEAD"), work(repo.path / "src")] == before


def test_attributes_count_only_from_the_base(repo):
    repo.commit({".gitattributes": "made/** linguist-generated\nvendor/** -linguist-vendored\n"})
    hiding = "*.py -diff linguist-generated\nsrc/* binary linguist-vendored\n"
    repo.write({".gitattributes": hiding, "src/app.py": NEW, "made/a.py": "a\n", "vendor/b.py": "b\n"})
    expected = {
        ".gitattributes": "modified",
        "made/a.py": "generated",
        "src/app.py": "modified",
        "vendor/b.py": "added",
    }
    assert listing(work(repo.path)) == listing(read_revision(repo.path, repo.commit())) == expected


def test_a_generated_header_outside_the_hunks_counts(repo):
    repo.commit({"made.py": f"# @generated\n{OLD}"})
    repo.write({"made.py": f"# @generated\n{NEW}"})
    assert listing(work(repo.path)) == {"made.py": "generated"}


@links
def test_snapshots_do_not_read_links_binaries_or_large_files(repo, tmp_path):
    (tmp_path / "outside").write_text("private\n")
    (repo.path / "link").symlink_to(tmp_path / "outside")
    repo.write({"a.bin": b"\0\1", "large.txt": "x" * 1_000_001})
    change = work(repo.path)
    assert [change.head.read(path) for path in ("link", "a.bin", "large.txt", "../outside")] == [None] * 4


def test_huge_files(repo):
    with (repo.path / "weights.bin").open("wb") as file:
        file.truncate(60_000_000)
    assert listing(work(repo.path)) == {"weights.bin": "binary"}
    repo.write({f"{name}.txt": (name * 999 + "\n") * 26_000 for name in "ab"})
    assert "limit of 50 MB" in str(next(read_changes([], repo=repo.path)))


@pytest.mark.parametrize(
    "url",
    ["https://dev:p@ss@example.com/team/app.git", "git@example.com:team/app.git", "ssh://git@example.com:22/team/app/"],
)
def test_the_repository_is_named_without_credentials(repo, url):
    repo.git("remote", "add", "origin", url)
    assert read_revision(repo.path, "HEAD").repository == "example.com/team/app"
