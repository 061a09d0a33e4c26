"""The systemd units. test/kernel runs the daemon."""

import re

import pytest


@pytest.mark.parametrize("unit", ["onsoc-lockd.service", "onsoc-resume.service"])
def test_systemd_accepts_the_unit(user, unit):
    text = (user.prefix / "lib/systemd/system" / unit).read_text()
    for verb in re.findall(r"=onsocctl (\w+)", text):
        assert re.search(rf"onsocctl .*\b{verb}\b", user.runs("onsocctl --help"))

    # systemd would look for the command in this machine's folders.
    user.writes({unit: re.sub(r"Start=(onsoc\S+)", rf'Start="{user.prefix}/bin/\1"', text)})
    verify = f"systemd-analyze verify --man=no --recursive-errors=no ./{unit}"
    assert user.runs(verify) == ""
    user.runs(f"echo ExecSttop=onsocctl >> {unit}")
    assert "ExecSttop" in user.shell(verify).stdout
