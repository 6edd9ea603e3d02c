import pytest
from document.outline import mathematics, outline, read, spell, tokens_of

from derive.document import find_documents, read_events
from derive.document.events import Directive
from derive.model.source import InputError

BOOK = {
    "main.tex": "\\documentclass{book}\\usepackage{amsmath,own}\\input macros\n"
    "\\begin{document}$m$\n\\include{parts/one}\n\\input{gone}\\def\\a{late}\\end{document}",
    "own.sty": r"\newcommand{\b}{2} $junk$",
    "macros.tex": r"\newcommand{\a}{1}",
    "parts/one.tex": "$\\a + \\b$\n\\input{parts/two}",
    "parts/two.tex": r"$\a$",
}


@pytest.fixture
def folder(tmp_path):
    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return tmp_path

    return write


def found_in(path, context=None):
    return mathematics(outline(read_events(path, context)))


def test_includes_are_followed(folder):
    assert found_in(folder(BOOK) / "main.tex") == ["$m", "$1+2", "$1", "note 4: the included file gone was not found"]


def test_a_chapter_takes_the_macros_that_its_root_has_by_then(folder):
    assert found_in(folder(BOOK) / "parts/one.tex") == ["$1+2", "$1"]


def test_a_chapter_can_name_its_root(folder):
    root = folder({"a/root.tex": r"\def\x{1}", "b/part.tex": "% !TEX root = ../a/root.tex\n$\\x$"})
    assert found_in(root / "b/part.tex") == ["$1"]


def test_an_included_file_is_read_once(folder):
    root = folder(BOOK | {"z.md": "", ".git/x.md": "", "data.csv": ""})
    assert find_documents([root / "parts/two.tex", root]) == [root / "main.tex", root / "z.md"]


def test_an_include_cycle_is_a_note(folder):
    root = folder({"a.tex": r"$a$\input{b}", "b.tex": r"$b$\input{a}"})
    assert find_documents([root]) == [root / "a.tex"]
    assert found_in(root / "a.tex") == ["$a", "$b", "note 1: a includes itself"]


def test_includes_have_a_depth_limit(folder):
    root = folder({f"{n}.tex": f"\\input{{{n + 1}}}" for n in range(30)})
    assert found_in(root / "0.tex") == ["note 1: 21 is not read: includes nest more than 20 deep"]


def test_only_documents_can_be_included(folder):
    root = folder({"a.tex": r"\input{private.key}", "private.key": "$secret$"})
    assert found_in(root / "a.tex") == ["note 1: the included file private.key was not found"]


def test_quarto_includes(folder):
    root = folder({"a.qmd": "{{< include _macros.qmd >}}\n\n$\\x$", "_macros.qmd": "$$\\def\\x{1}$$"})
    assert find_documents([root]) == [root / "a.qmd"]
    assert found_in(root / "a.qmd") == ["$1"]


@pytest.mark.parametrize(("name", "cause"), [("no.tex", "no such"), ("a/b.pdf", "not a kind"), ("a", "no document")])
def test_a_path_that_is_no_document_names_the_cause(folder, name, cause):
    with pytest.raises(InputError, match=cause):
        find_documents([folder({"a/b.pdf": ""}) / name])


NOTES = "$a$\n\\section{Ridge regression}\n$b$\n\\[ c\n\\label{eq:c} \\]\n$d$"


@pytest.mark.parametrize(
    ("place", "index"),
    [("", 0), ("at line 1", 0), ("at line 3", 1), ("at line 5", 2), ("at label eq:c", 2), ("at heading ridge", 1)],
)
def test_a_context_file_places_its_declarations(folder, place, index):
    context = folder({"c.derive": f"# note\n\n{place}\n% note\nlet x > 0\nskip\n"}) / "c.derive"
    expected = ["$a", "$b", "$$c", "$d"]
    expected[index:index] = ["derive: let x > 0", "derive: skip"]
    assert mathematics(read(NOTES, context=context)) == expected


def test_a_place_in_an_included_file(folder):
    root = folder(BOOK | {"c": "at line 1 of two.tex\nskip\nat line 3\nreset"})
    assert found_in(root / "main.tex", root / "c")[:5] == ["$m", "derive: reset", "$1+2", "derive: skip", "$1"]


@pytest.mark.parametrize("place", ["at line 99", "at line x", "at label no", "at heading No", "at", "at cell 2"])
def test_a_bad_place_is_an_input_error(folder, place):
    with pytest.raises(InputError, match="c.derive:2: "):
        read(NOTES, context=folder({"c.derive": f"skip\n{place}"}) / "c.derive")


def test_context_and_document_share_macros(folder):
    context = folder({"c": "\\newcommand{\\a}{\n1}\nassume \\a < \\b"}) / "c"
    events = read_events(context.with_name("n.tex"), context, r"\def\a{3}\def\b{2} $\a$")
    assert [spell(tokens_of(event)) for event in events if isinstance(event, Directive)] == ["a s s u m e 1 < 2"]
    assert outline(events)[-1] == "$1"


def test_every_file_used_is_reported(folder):
    root, opened = folder(BOOK | {"c": ""}), []
    read_events(root / "parts/one.tex", root / "c", opened=opened)
    assert set(opened) == {root / name for name in (*BOOK, "c")}
