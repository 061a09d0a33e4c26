"""What `onsocctl run` starts, and what it refuses."""

import pytest
from pager import Program

# A shell's own private writable mappings, then whether it has protected ones.
MAPPINGS = """
while read -r range mode rest; do
    case $mode$rest in rw?p*) echo "clear $range";; */dev/onsoc) p=protected;; esac
done </proc/self/maps; echo $p"""


@pytest.mark.only("x86_64", "aarch64-registers")
def test_refusals(pager):
    pager.run("""cd /tmp; cp /bin/dash setuid; chmod u+s setuid; cp /bin/dash setgid
        chmod g+s setgid; echo '#!/bin/busybox sh' >script; echo text >text; : >plain
        echo '#!/tmp/loop' >loop; head -c 100 /bin/dash >short
        chmod +x script text loop short""")
    for arguments, (status, reason) in {
        "busybox true": (126, "cannot protect /bin/busybox: it is statically linked"),
        "/tmp/script": (126, "statically linked"),
        "/tmp/setuid -c :": (126, "it is setuid"),
        "/tmp/setgid -c :": (126, "it is setgid"),
        "/tmp/short": (126, "cut short"),
        "/tmp/text": (126, "Exec format error"),
        "/tmp/loop": (126, "Too many levels"),
        "/tmp/plain": (126, "Permission denied"),
        "none": (127, "No such file"),
        "": (1, "usage:"),
        "--json dash": (1, "usage:"),
        "--frames 1 dash": (1, "too few: one instruction can need"),
        "--frames 0 dash": (1, "too few"),
        "--frames -2 dash": (1, "takes a number"),
        "--integrity crc dash": (1, "none, tags or tree"),
        "dash -c /tmp/setuid": (126, "cannot protect /tmp/setuid: it is setuid"),
        "dash -c 'busybox true'": (126, "statically linked"),
        "--permissive dash -c 'busybox echo allowed; exit 9'": (9, "allowed"),
    }.items():
        result = pager.guest.attempt(f"onsocctl run {arguments}")
        assert result[0] == status, (arguments, result)
        assert reason in result[1]
    if not pager.board.sram:
        for option in "--always", "--integrity tree":
            assert f"{option} needs SRAM" in pager.refused(f"onsocctl run {option} dash")

    pager.unload()
    assert "not loaded" in pager.refused("onsocctl run dash -c 'echo ran'")
    by_hand = "LD_AUDIT=/lib/onsoc/run.so ONSOC_RUN=0,0,0,0 dash -c 'echo ran'"
    assert pager.refused(by_hand).startswith("onsoc: cannot protect dash: /dev/onsoc: No such")


@pytest.mark.only("x86_64", "sram")
def test_exec_keeps_the_protection(pager):
    pager.run(f"cat >/tmp/script <<'END'\n#!/bin/dash{MAPPINGS}\nEND\nchmod +x /tmp/script")
    assert "clear" in pager.run("/tmp/script")
    commands = "/tmp/script; unset LD_AUDIT ONSOC_RUN; LD_AUDIT=: exec /tmp/script"
    assert pager.run(f"poke nobody onsocctl run dash -c '{commands}'") == "protected\nprotected"
    # The loader complains of this one, which must not be taken for run.so.
    assert pager.run("LD_AUDIT=/lib/onsoc/run.so.old onsocctl run /tmp/script 2>/tmp/log") == (
        "protected"
    )


DAMAGE = {
    "empty": ": >$so",
    "not ELF": "echo text >$so",
    "cut short": "head -c 200 /tmp/run.so >$so",
    "no la_version": "sed s/la_version/la_versioN/ /tmp/run.so >$so",
    "no la_activity": "sed s/la_activity/la_activitY/ /tmp/run.so >$so",
}


@pytest.mark.only("x86_64", "sram", "aarch64-registers")
def test_a_damaged_run_so_stops_the_run(pager):
    so = "so=/lib/onsoc/run.so"
    shell = Program(pager, "dash", "onsocctl run dash")
    assert shell.ask("dash -c 'echo ran'") == "ran"
    pager.run(f"{so}; mv $so /tmp/run.so")
    try:
        for kind, damage in DAMAGE.items():
            pager.run(f"{so}; {damage}")
            assert pager.guest.attempt("onsocctl run dash -c 'echo ran' 2>&-") == (126, ""), kind
            assert shell.ask("dash -c 'echo ran' 2>&-; echo $?") == "126", kind
            # The control: the loader alone runs it in the clear.
            assert pager.run(f"{so}; LD_AUDIT=$so dash -c 'echo ran' 2>&-") == "ran", kind
    finally:
        pager.run(f"{so}; mv /tmp/run.so $so")


# From `outer`, /tmp/secure is entered with AT_SECURE. /tmp/blind is not, but cannot read run.so.
PROFILES = """
profile outer /tmp/outer { /** rwm, /tmp/secure Px, signal, }
profile secure /tmp/secure { /** rwm, signal, }
profile blind /tmp/blind { /** rwm, deny /lib/onsoc/run.so rm, signal, }
"""


@pytest.mark.only("x86_64")
def test_a_change_of_security_domain_stops_the_run(pager):
    pager.run(f"""
        for name in outer secure blind; do cp /bin/dash /tmp/$name; done
        echo '{PROFILES}' >/tmp/profiles; echo '{MAPPINGS}' >/tmp/script
        mount -t securityfs none /sys/kernel/security && apparmor_parser -q /tmp/profiles""")
    try:
        assert pager.run("onsocctl run /tmp/outer /tmp/script") == "protected"
        secure = "/tmp/outer -c 'exec /tmp/secure /tmp/script' 2>&-"
        status, output = pager.guest.attempt(f"onsocctl run {secure}")
        assert (status, "clear" in output) == (128 + 9, False)
        assert "changes its privileges or security domain" in pager.take_clean_log()
        assert pager.guest.attempt("onsocctl run /tmp/blind /tmp/script 2>&-") == (126, "")

        # The controls: both run in the clear if that is allowed.
        assert "clear" in pager.run(f"onsocctl run --permissive {secure}")
        assert "clear" in pager.run("onsocctl run --permissive dash -c '/tmp/blind /tmp/script'")
    finally:
        pager.run("apparmor_parser -qR /tmp/profiles; umount /sys/kernel/security")


@pytest.mark.only("aarch64-sram")
def test_two_frames_are_enough(pager):
    assert pager.run("onsocctl run --always --frames 2 dash -c 'echo $((6 * 7))'") == "42"


@pytest.mark.only("sram", "aarch64-registers")
def test_threads_take_turns_in_two_frames(bare_pager):
    bare_pager.load("frames=2")
    assert bare_pager.run("onsocctl lock; protected contention") == "ok"


@pytest.mark.only("x86_64")
def test_metadata_is_small(pager):
    program = Program(pager, "sqlite3", "onsocctl run sqlite3")
    assert program.ask("CREATE TABLE t AS SELECT randomblob(4 << 20); SELECT 1;") == "1"
    counters = pager.status()["counters"]
    assert counters["protected_bytes"] > 4 << 20
    assert counters["metadata_bytes"] < 0.02 * counters["protected_bytes"]
    assert counters["stray_bytes"] == 0


@pytest.mark.only("x86_64")
def test_without_sram_a_program_that_starts_while_locked_says_that_it_waits(pager):
    pager.run("onsocctl lock")
    late = Program(pager, "late", "onsocctl run dash")
    assert "waits for `onsocctl unlock`" in late.answer()
    late.kill()
