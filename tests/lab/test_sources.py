"""A strategy's file means what it means to Python, however it was saved."""

import hashlib
import json
import subprocess
import sys

import pytest

import sim3d

PROGRAM = """# {comment}
WORD = "{word}"
def choose(view, moves, rng):
{indent}raise ValueError(ascii(WORD))
if __name__ == "__main__":
    print(ascii(WORD))
"""


def saved(encoding="utf-8", comment="", word="tuna", indent="    ", newline="\n"):
    return PROGRAM.format(comment=comment, word=word, indent=indent).replace("\n", newline).encode(encoding)


PYTHON_RUNS = {
    "cp932": saved("cp932", "coding: cp932", "寿司表"),  # the last letter's second byte is a backslash
    "latin-1": saved("latin-1", "-*- coding: latin-1 -*-", "café"),
    "no-break space": saved(word="fatty\N{NO-BREAK SPACE}tuna"),
    "mark and CRLF": saved("utf-8-sig", word="寿司", newline="\r\n"),
    "CR": saved(newline="\r"),
}
PYTHON_REFUSES = {
    "UTF-16": saved("utf-16", "coding: cp932", newline="\r\n"),
    "undeclared code page": saved("cp932", "寿司"),
    "no such code page": saved(comment="my own encoding: moves as numbers"),
    "no-break indent": saved(indent="\N{NO-BREAK SPACE}" * 4),
}


def word_of(path):
    (row,) = sim3d.run("order-up", [path], 1, 1)["results"]
    return row["forfeit"]["message"].partition("line 4: ValueError: ")[2]


@pytest.mark.parametrize("kind", PYTHON_RUNS)
def test_a_file_is_run_as_python_runs_it(tmp_path, kind):
    (path := tmp_path / "mine.py").write_bytes(PYTHON_RUNS[kind])
    assert word_of(path) == subprocess.check_output([sys.executable, path], text=True).strip()


@pytest.mark.parametrize("kind", PYTHON_REFUSES)
def test_a_file_that_python_refuses_for_how_it_was_saved_still_plays(tmp_path, kind):
    (path := tmp_path / "mine.py").write_bytes(PYTHON_REFUSES[kind])
    assert word_of(path) == "'tuna'"


@pytest.mark.parametrize("kind", PYTHON_RUNS | PYTHON_REFUSES)
def test_results_that_hold_the_hash_of_release_0_1_go_on_until_the_file_changes(tmp_path, kind):
    content = (PYTHON_RUNS | PYTHON_REFUSES)[kind]
    (tmp_path / "beside.py").write_bytes(content)
    (path := tmp_path / "mine.py").write_bytes(own := b"import beside\r\nchoose = lambda view, moves, rng: moves[0]")
    texts = own.decode(), content.decode("utf-16" if kind == "UTF-16" else "utf-8-sig", "replace")
    tidied = "\0".join(texts).replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    sim3d.run("order-up", [path], 1, 1, out=(out := tmp_path / "run.jsonl"), limit=None)
    heading, row = map(json.loads, out.read_bytes().splitlines())
    heading["players"][0]["sha256"] = hashlib.sha256(tidied.encode()).hexdigest()
    out.write_text(f"{json.dumps(heading)}\n{json.dumps(row)}\n")
    assert len(sim3d.run("order-up", [path], 2, out=out, limit=None)["results"]) == 2
    (tmp_path / "beside.py").write_bytes(saved(word="eel"))
    with pytest.raises(sim3d.BadInput, match="mine has changed"):
        sim3d.run("order-up", [path], 3, out=out, limit=None)


def test_a_change_to_one_letter_of_a_code_page_is_a_change(tmp_path):
    (path := tmp_path / "mine.py").write_bytes(saved("latin-1", "coding: latin-1", "é"))
    sim3d.run("order-up", [path], 1, 1, out=tmp_path / "run.jsonl")
    path.write_bytes(saved("latin-1", "coding: latin-1", "è"))
    with pytest.raises(sim3d.BadInput, match="mine has changed"):
        sim3d.run("order-up", [path], 2, out=tmp_path / "run.jsonl")
