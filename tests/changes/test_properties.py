import difflib
from dataclasses import replace
from pathlib import Path

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from reviewer.changes import parse_diff, read_revision
from reviewer.domain import InputError
from tests.support.repos import Repo

FORMS = [path.read_bytes() for path in sorted((Path(__file__).parent / "forms").glob("*.diff"))]
PIECES = sorted({line for form in FORMS for line in form.splitlines(keepends=True)})
TRICKY = ["", " ", "-- x", "++ y", "-", "- ", "@@ -1 +1 @@", "diff --git a/x b/x", "\\ No", "a\fb", "a\rb", "é\u2028"]
files = st.lists(st.sampled_from([*TRICKY, *"abcdef"]).map("{}\n".format), max_size=25)


@settings(max_examples=300)
@given(files, files, st.integers(0, 4))
def test_a_difflib_diff_leads_back_to_the_old_file(old, new, context):
    assume(old != new)
    diff = "".join(difflib.unified_diff(old, new, "a/x", "b/x", n=context))
    [file] = parse_diff(diff.encode(), source="x").files
    assert replace(file, content="".join(new)).old_content() == "".join(old)
    assert all(line.text + "\n" == new[line.new - 1] for line in file.lines() if line.new)


@settings(max_examples=15)
@given(old=files, new=files, name=st.text("ab é'#", min_size=1, max_size=6).map("{}.py".format))
def test_a_git_diff_leads_back_to_the_old_file(tmp_path_factory, old, new, name):
    assume(old != new)
    repo = Repo(tmp_path_factory.mktemp("repo"))
    repo.commit({name: "".join(old)})
    [file] = read_revision(repo.path, repo.commit({name: "".join(new)})).files
    assert (file.path, file.content, file.old_content()) == (name, "".join(new), "".join(old))
    assert parse_diff(repo.output("format-patch", "-1", "--stdout"), source="x").files[0].hunks == file.hunks


edits = st.tuples(st.integers(0, 900), st.integers(0, 60), st.binary(max_size=6) | st.sampled_from(PIECES))


@settings(max_examples=1000)
@given(st.sampled_from(FORMS), st.lists(edits, max_size=4))
def test_mangled_bytes_give_a_storable_change_or_a_refusal(data, edits):
    for start, length, insert in edits:
        data = data[:start] + insert + data[start + length :]
    try:
        change = parse_diff(data, source="x")
    except InputError as error:
        assert str(error).startswith("x")
        return
    texts = [change.title, change.description, *(file.path for file in change.files)]
    texts += [line.text for file in change.files for line in file.lines()]
    assert change.files
    assert b"\0" not in "".join(texts).encode()
