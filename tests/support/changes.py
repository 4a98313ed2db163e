"""Changes built from the texts of files, with no parser involved."""

from difflib import SequenceMatcher

from reviewer.domain import Change, FileChange, FileStatus, Hunk, Line, LineKind


def edit(path, old, new, *, whole=True, context=3):
    """The change of one file from `old` (None if it is added) to `new`. Without `whole` it is a bare diff."""
    before, after = (text.removesuffix("\n").split("\n") if text else [] for text in (old, new))
    hunks = []
    for group in SequenceMatcher(None, before, after, autojunk=False).get_grouped_opcodes(context):
        lines = []
        for tag, i1, i2, j1, j2 in group:
            if tag == "equal":
                lines += [Line(LineKind.CONTEXT, before[i], i + 1, i - i1 + j1 + 1) for i in range(i1, i2)]
            else:
                lines += [Line(LineKind.REMOVED, before[i], i + 1, None) for i in range(i1, i2)]
                lines += [Line(LineKind.ADDED, after[j], None, j + 1) for j in range(j1, j2)]
        old_start = group[0][1] + any(line.old for line in lines)
        new_start = group[0][3] + any(line.new for line in lines)
        hunks.append(Hunk(old_start, new_start, tuple(lines)))
    if old is None:
        return FileChange(path, None, FileStatus.ADDED, tuple(hunks), content=new)
    return FileChange(path, path, FileStatus.MODIFIED, tuple(hunks), content=new if whole else None)


def change_of(*files, title="A change", **fields):
    return Change(title, tuple(files), **fields)
