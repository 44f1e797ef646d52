"""A run gives the same results wherever it is played, and whatever is killed on the way."""

import json
import signal
import subprocess
import sys
import time

import psutil
import pytest

import sim3d
from tests.shell import SUSHI, as_json, sushi, words_of

GAMES = 60


@pytest.fixture
def job(strategy):
    """Slow enough to be caught midway. It imports a module from beside it."""
    strategy("def pick(moves, rng): return rng.choice(moves[:3])", "picking.py")
    mine = strategy("""
        import time
        from picking import pick
        time.sleep(0.04)
        def choose(view, moves, rng):
            return pick(moves, rng)
    """)
    return ["run", "first-out", "--players", f"{mine},random", "--games", str(GAMES), "--seed", "4"]


def begin(job, out, *flags):
    """Returns once some of the games, but not all, are on disk."""
    run = psutil.Popen(
        [*SUSHI, *job, "--out", out, "--json", *flags], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )
    while not out.exists() or out.read_bytes().count(b"\n") < 4:
        assert run.poll() is None, run.communicate()
        time.sleep(0.005)
    assert out.read_bytes().count(b"\n") < GAMES
    return run


def finish(run):
    printed, complaints = run.communicate(timeout=300)
    assert (run.returncode, complaints) == (0, "")
    return json.loads(printed)


def test_two_jobs_a_killed_worker_and_a_killed_run_all_give_what_one_job_does(job, tmp_path):
    expected = as_json(*job)
    assert as_json(*job, "--jobs", 2) == expected
    run = begin(job, tmp_path / "a.jsonl", "--jobs", "2")
    next(child for child in run.children() if "sim3d.lab.workers:serve" in child.cmdline()).kill()
    assert finish(run) == expected
    run = begin(job, out := tmp_path / "b.jsonl", "--jobs", "2")
    offspring = run.children(recursive=True)
    run.kill()
    run.communicate()
    out.write_bytes(out.read_bytes()[:-9])  # torn in the middle of a line
    assert as_json(*job[:-2], "--out", out) == expected
    assert out.read_bytes() == (tmp_path / "a.jsonl").read_bytes()
    assert all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in offspring)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_reports_what_was_played_and_says_how_to_go_on(heeding_signals, job, tmp_path):
    run = begin(job, tmp_path / "run.jsonl", "--jobs", "2")
    run.send_signal(signal.SIGINT)
    printed, complaints = run.communicate(timeout=300)
    assert 3 <= len(json.loads(printed)["results"]) < GAMES
    assert (run.returncode, "Traceback" in complaints) == (130, False)
    assert len(as_json(*words_of(complaints.splitlines()[0].removeprefix("Go on with: ")))["results"]) == GAMES


@pytest.mark.parametrize("changed", ["mine.py", "picking.py"])
def test_a_run_does_not_go_on_with_a_changed_strategy(job, tmp_path, changed):
    players, out = job[3].split(","), tmp_path / "run.jsonl"
    sim3d.run("first-out", players, 2, out=out)
    before = out.read_bytes()
    assert json.loads(before.splitlines()[0])["versions"]["numpy"]
    (tmp_path / changed).write_text((tmp_path / changed).read_text() + "\nX = 1")
    with pytest.raises(sim3d.BadInput, match="the strategy mine has changed"):
        sim3d.run("first-out", players, 4, out=out)
    assert out.read_bytes() == before


def test_another_file_another_run_and_a_damaged_one_are_left_alone(tmp_path):
    out = tmp_path / "run.jsonl"
    sim3d.run("oinker", ["random"] * 2, 4, 0, out=out)
    whole = out.read_bytes()
    for content, seed, said in (
        (whole, 1, "played with the seed 0"),
        (b"my diary\n", 0, "does not hold the results"),
        (whole.replace(b'"version":1', b'"version":2'), 0, "Update sushi-table"),
        (whole.replace(b'"seed":1', b'"seed":9'), 0, "line 4, is damaged"),
    ):
        out.write_bytes(content)
        with pytest.raises(sim3d.BadInput, match=said):
            sim3d.run("oinker", ["random"] * 2, 8, seed, out=out)
        assert out.read_bytes() == content


def test_the_command_for_a_lost_game_plays_that_very_game(scene_file, tmp_path):
    scene = scene_file(*["###"] * 5, pieces="tolerance_mm = 0.03")
    arguments = [
        "run",
        "sushi-tower",
        "--players",
        "loosest,expert,expert",
        "--games",
        6,
        "--seed",
        3,
        "--scene",
        scene,
    ]
    arguments += ["--physics", "statics", "--option", "die=off", "--sweep", "tremor=0.1,1", "--sweep", "taps=2"]
    unrecorded, recorded = as_json(*arguments), as_json(*arguments, "--record", tmp_path / "my games")
    assert len(recorded["lost"]) > 1
    for again, kept in zip(unrecorded["lost"], recorded["lost"], strict=True):
        done = sushi(*words_of(again["command"]))  # with no display, it still says where the game is
        paths = done.stdout.splitlines()[-1].removeprefix("Recorded: "), words_of(kept["command"])[1]
        first, second = (sim3d.load(path).view(0) for path in paths)
        assert (first.events, first.pieces) == (second.events, second.pieces)
    confirm = words_of(recorded["confirm"])
    assert confirm[confirm.index("--physics") + 1] == "full"
    assert int(confirm[confirm.index("--seed") + 1]) > 10**9


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two workers, which listen only on this machine."""
    dask, note = [sys.executable, "-m", "dask"], tmp_path / "scheduler.json"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", note]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": tmp_path.parent}
    started = [psutil.Popen([*dask, "scheduler", "--port", "0", *local], **quiet)]
    started += [psutil.Popen([*dask, "worker", "--nthreads", "1", "--no-nanny", *local], **quiet) for _ in range(2)]
    try:
        while not note.exists() or not note.read_text().endswith("}"):
            assert started[0].poll() is None
            time.sleep(0.05)
        yield json.loads(note.read_text())["address"], started
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_a_cluster_is_sent_the_strategy_and_survives_the_death_of_a_worker(job, cluster, tmp_path):
    (address, (scheduler, *workers)), expected = cluster, as_json(*job)
    assert as_json(*job, "--scheduler", address, "--record", tmp_path / "games")["players"] == expected["players"]
    assert len(list((tmp_path / "games").iterdir())) == GAMES
    run = begin(job, tmp_path / "run.jsonl", "--scheduler", address)
    for name in ("mine.py", "picking.py"):
        (tmp_path / name).rename(tmp_path / f"{name}.away")
    workers[0].kill()
    assert finish(run) == expected
    for name in ("mine.py", "picking.py"):
        (tmp_path / f"{name}.away").rename(tmp_path / name)
    run = begin(job, tmp_path / "cut.jsonl", "--scheduler", address)
    scheduler.kill()
    complaints = run.communicate(timeout=300)[1]
    assert run.returncode == 1
    assert complaints.splitlines()[-1].startswith("sushi: Lost the scheduler")
    assert "Traceback" not in complaints


def test_runs_on_one_seed_do_not_replace_each_others_recordings(tmp_path):
    for bot in ("random", "novice"):
        sim3d.run("oinker", [bot, "random"], 2, 1, record=tmp_path / "games")
    assert len(list((tmp_path / "games").iterdir())) == 4


def test_a_scripts_class_resumes_until_a_module_that_it_uses_changes(strategy, tmp_path):
    strategy("PICK = 0", "tuning.py")
    script = strategy("""
        import sim3d, tuning
        class Mine:
            def choose(self, view, moves, rng):
                return moves[tuning.PICK]
        sim3d.run("diet", [Mine, "random"], 2, out="run.jsonl")
    """)
    for _ in range(2):
        subprocess.run([sys.executable, script], cwd=tmp_path, check=True)
    strategy("PICK = -1", "tuning.py")
    assert (
        "Mine has changed"
        in subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True).stderr
    )
