"""The systemd units, and the hook with stand-ins for systemctl and a locker."""

import re

import pytest

HOOK = 'PATH=".:$PATH" "$PREFIX/share/onsoc/examples/lock-with-screen"'
# The locker ends only once memory was asked to lock, as it would outlast that in use.
LOCKER = "#!/bin/sh\nread -r _ < asked\necho locker ends >> log\nexit $1\n"
# $START is the status of `onsocctl lock`, of which the unit takes 3 for success.
SYSTEMCTL = """#!/bin/sh
    [ $1 != show ] || exec echo $START
    echo "$2 $3" >> log
    [ $2 = stop ] || { echo > asked; [ $START != 1 ]; }"""
START, STOP = "start onsoc-lock.service", "stop onsoc-lock.service"


@pytest.mark.parametrize(
    ("start", "locker", "events", "message"),
    [
        (0, 0, [START, "locker ends", STOP], ""),
        (0, 1, [START, "locker ends"], "memory stays locked"),
        (1, 0, [START, "locker ends", STOP], "memory is NOT locked"),
        (3, 0, [START, "locker ends", STOP], "still in the clear"),
    ],
)
def test_the_hook(user, start, locker, events, message):
    user.writes({"locker": LOCKER, "systemctl": SYSTEMCTL})
    user.runs("chmod +x locker systemctl; mkfifo asked")
    done = user.shell(f"START={start} {HOOK} locker {locker}")
    assert user.runs("cat log").splitlines() == events
    assert done.returncode == locker
    assert message in done.stdout if message else not done.stdout


def test_a_hook_that_is_killed_ends_the_locker_and_leaves_memory_locked(user):
    locker = """#!/bin/sh
        read -r _ < asked
        sleep 60 &
        trap 'kill $!; echo locker killed >> log' TERM
        kill $PPID
        wait"""
    user.writes({"locker": locker, "systemctl": SYSTEMCTL})
    user.runs("chmod +x locker systemctl; mkfifo asked")
    assert "memory stays locked" in user.fails(f"START=0 {HOOK} locker")
    assert user.runs("cat log").splitlines() == [START, "locker killed"]


def test_a_lock_that_leaves_plaintext_can_be_stopped(user):
    """systemd runs ExecStop only for a unit whose start succeeded."""
    unit = (user.prefix / "lib/systemd/system/onsoc-lock.service").read_text()
    assert re.findall(r"^SuccessExitStatus=(.*)", unit, re.MULTILINE) == ["3"]


@pytest.mark.parametrize("unit", ["onsoc-lock.service", "onsoc-resume.service"])
def test_systemd_accepts_the_unit(user, unit):
    text = (user.prefix / "lib/systemd/system" / unit).read_text()
    for verb in re.findall(r"=onsocctl (\w+)", text):
        assert re.search(rf"onsocctl .*\b{verb}\b", user.runs("onsocctl --help"))

    # systemd would look for the command in this machine's folders.
    user.writes({unit: text.replace("=onsocctl ", f'="{user.prefix}/bin/onsocctl" ')})
    verify = f"systemd-analyze verify --man=no --recursive-errors=no ./{unit}"
    assert user.runs(verify) == ""
    user.runs(f"echo ExecSttop=onsocctl >> {unit}")
    assert "ExecSttop" in user.shell(verify).stdout
