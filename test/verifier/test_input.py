"""Whatever it is given, the verifier answers with a verdict or with the cause of its failure."""

import json
import lzma
import struct
import subprocess

import pytest

from tools.paths import LLVM_BIN

ENTRY = "--entry=clean(secret)"
POLICY = "# Two functions.\nclean(secret)\nspills(secret) -> public # And a comment.\n"


def assert_refused(done, cause):
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("entries", "status"),
    [(["clean"], 0), (["clean", "undecodable"], 3), (["undecodable", "spills", "clean"], 1)],
)
def test_the_worst_verdict_is_the_exit_status(entries, status, assemble, verify):
    assert verify(*(f"--entry={name}(secret)" for name in entries), assemble()).returncode == status


@pytest.mark.parametrize("options", [[], ["--strict"]])
def test_scratch_is_a_finding_under_an_entry(options, assemble, verify):
    arguments = *options, "--entry=reuses(output*, secret)", assemble()
    done = verify("--format=json", *arguments)
    (function,) = json.loads(done.stdout)["functions"]
    assert [each["rule"] for each in function["findings"]] == ["scratch"]
    assert (done.returncode, function["warnings"]) == (1, [])
    assert verify("--allow=scratch", *arguments).returncode == 0


def test_a_waiver_may_name_an_entry_or_any_function(assemble, verify):
    assert verify("--entry=0x5(secret)", "--allow=store:0x5", assemble()).returncode == 0
    assert verify("--entry=0x5(secret)", "--allow=store:spills", assemble()).returncode == 0
    assert verify("--entry=0x5(secret)", "--allow=store:clean", assemble()).returncode == 1


def test_a_linked_file_with_nothing_to_check_fails_the_run(assemble, link, verify):
    record = (
        '.section .onsoc.annotations; .ascii "onso"; .long 1; .quad f; .asciz "function f(secret)"'
    )
    good = link(assemble(f"f: xor %edi, %edi; ret; {record}", "good.o"), "-shared")
    bare = link(assemble(), "-shared")
    assert verify(good).returncode == 0
    assert_refused(verify(good, bare), f"{bare}: nothing to check")
    assert_refused(verify(ENTRY, good, bare), f"{good}: nothing to check")


def test_objects_with_nothing_to_check_are_counted(assemble, tmp_path, verify):
    (tmp_path / "empty.a").write_text("!<arch>\n")
    idle = [str(tmp_path / "empty.a"), str(assemble("other: ret", "b.o"))]
    done = verify(ENTRY, assemble(), *idle)
    assert done.returncode == 0
    assert done.stdout.endswith("0 unknown; 2 objects had nothing to check\n")
    assert json.loads(verify("--format=json", ENTRY, assemble(), *idle).stdout)["unchecked"] == idle


def test_a_file_is_not_taken_for_a_call_for_help(assemble, verify):
    assert "USAGE" in verify(ENTRY, "-h").stdout
    assert_refused(verify(ENTRY, assemble(), "--", "-h"), "-h: No such file")
    assert_refused(verify(ENTRY, assemble(), "-helper.o"), "-helper.o")


def test_an_entry_may_be_an_address(assemble, verify):
    assert verify("--entry=0x0(secret)", assemble()).returncode == 0
    assert verify("--entry=0x5(secret)", assemble()).returncode == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "nothing to check"),
        (["--entry=missing()"], "no file defines a function 'missing'"),
        (["--entry=0x5000()"], "no file defines a function '0x5000'"),
        (["--entry=clean"], "expected NAME(KIND"),
        (["--entry=clean(secrets)"], "'secrets' is not a kind"),
        (["--entry=clean(secret,)"], "'' is not a kind"),
        (["--entry=clean(output)"], "write 'output*'"),
        (["--entry=clean(secret*[8:8])"], "BEGIN below END"),
        (["--entry=clean(output*[0:8])"], "only a pointer to secrets"),
        (["--entry=clean(secret@x0)"], "no register 'x0'"),
        (["--entry=clean(secret@rdi, secret)"], "must place them all"),
        (["--entry=clean() irqs"], "after ')'"),
        ([ENTRY, "--allow=spill"], "'spill' is not a rule"),
        ([ENTRY, "--allow=store:claen"], "--allow: no file defines a function 'claen'"),
        ([ENTRY, "--allow=store:0x5"], "'0x5' is an address"),
        ([ENTRY, "--allow=store:spills+0x1"], "is an address"),
        ([ENTRY, "--resolve=a"], "expected SLOT=TARGET"),
        ([ENTRY, "--format=xml"], "xml"),
        (["--policy=/dev/null"], "it has no entries"),
        (["--policy=missing"], "missing: No such file"),
    ],
)
def test_a_wrong_call(options, cause, assemble, verify):
    assert_refused(verify(*options, assemble()), cause)


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("i386-linux-gnu", "32-bit x86 code is not supported"),
        ("aarch64_be-linux-gnu", "big-endian"),
        ("riscv32-linux-gnu", "32-bit riscv code is not supported"),
        ("x86_64-windows-msvc", "not an ELF file"),
    ],
)
def test_another_target(target, cause, assemble, verify):
    assert_refused(verify(ENTRY, assemble("clean: nop", target=target)), cause)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda _: b"", "empty"),
        (lambda _: b"#!/bin/sh\n", "not an ELF file"),
        (lzma.compress, "unpack it first with 'xz"),
        (lambda elf: elf[:10], "truncated"),
        (lambda elf: elf[:40], "truncated"),
        (lambda elf: elf[:-1], "truncated"),
        (lambda elf: elf[:4] + b"\7" + elf[5:], "header is corrupt"),
        (lambda elf: elf[:40] + bytes(8) + elf[48:], "section headers have been removed"),
        (lambda elf: b"!<arch>\n" + elf, "archive"),
    ],
)
def test_a_damaged_file(damage, cause, assemble, verify):
    path = assemble()
    path.write_bytes(damage(path.read_bytes()))
    done = verify(ENTRY, path)
    assert_refused(done, cause)
    assert str(path) in done.stderr


def test_what_is_not_a_file(tmp_path, verify):
    assert_refused(verify(ENTRY, tmp_path), "not a regular file")
    assert_refused(verify(ENTRY, "/dev/zero"), "not a regular file")
    assert_refused(verify(ENTRY, tmp_path / "missing"), "No such file")
    assert_refused(verify(ENTRY), "no input files")


@pytest.mark.parametrize(
    ("version", "text", "cause"),
    [
        (2, b"function f()\0", "version 2 is not supported"),
        (1, b"function f()", "cut short"),
        (1, b"function f()\0", "not in the file's code"),
        (1, b"novelty\0", "no such kind of record"),
    ],
)
def test_damaged_annotations(version, text, cause, assemble, verify):
    record = ",".join(map(str, b"onso" + struct.pack("<IQ", version, 0) + text))
    assert_refused(verify(assemble(f".section .onsoc.annotations\n.byte {record}")), cause)


def test_an_archive_is_its_members(assemble, tmp_path, verify):
    members = assemble(), assemble(".globl other; other: push %rdi; ud2", "b.o")
    subprocess.run([LLVM_BIN / "llvm-ar", "rc", tmp_path / "lib.a", *members], check=True)
    done = verify("--format=json", ENTRY, "--entry=other(secret)", tmp_path / "lib.a")
    assert [(each["file"], each["verdict"]) for each in json.loads(done.stdout)["functions"]] == [
        (f"{tmp_path}/lib.a(a.o)", "proved"),
        (f"{tmp_path}/lib.a(b.o)", "leaks"),
    ]
    (tmp_path / "cut.a").write_bytes((tmp_path / "lib.a").read_bytes()[:-100])
    assert_refused(verify(ENTRY, tmp_path / "cut.a"), "truncated in 'b.o'")
    (tmp_path / "cut.a").write_bytes((tmp_path / "lib.a").read_bytes().rpartition(b"b.o/")[0])
    assert_refused(verify(ENTRY, tmp_path / "cut.a"), "lacks the member that defines 'other'")
    damaged = bytearray((tmp_path / "lib.a").read_bytes())
    damaged[len("!<arch>\n") + 60] = 1  # After the index's header comes its count.
    (tmp_path / "cut.a").write_bytes(damaged)
    assert_refused(verify(ENTRY, tmp_path / "cut.a"), "index is damaged")


def test_reaching_a_limit_is_unknown(assemble, verify):
    long = assemble("clean: .fill 1000, 1, 0x90; inc %edi; xor %edi, %edi; ret")
    assert verify(ENTRY, long).returncode == 0
    done = verify(ENTRY, "--effort=500", long)
    assert (done.returncode, "limit of 500 steps" in done.stdout) == (3, True)

    chain = "".join(f"call f{n}; ret; f{n}: " for n in range(5000))
    done = verify(ENTRY, assemble(f"clean: xor %edi, %edi; {chain} ret"))
    assert (done.returncode, "nested too deeply" in done.stdout) == (3, True)


@pytest.mark.parametrize(
    "policy",
    [
        POLICY.replace("\n", "\r\n").encode(),
        POLICY.replace("\n", "\r").encode(),
        POLICY.replace("\n", "\n \n\n\t").replace(" ", "\t").encode(),
        POLICY.rstrip().encode("utf-8-sig"),
        POLICY.replace("\n", "\r\n").encode("utf-16"),
    ],
)
def test_a_policy_reads_the_same_however_it_is_saved(policy, assemble, tmp_path, verify):
    (tmp_path / "plain").write_text(POLICY)
    (tmp_path / "saved").write_bytes(policy)
    plain, saved = (verify("--policy", tmp_path / name, assemble()) for name in ("plain", "saved"))
    assert "2 functions" in plain.stdout
    assert saved.stdout == plain.stdout


@pytest.mark.parametrize("mistake", ["clean(secret", "clean(sekret)", "absent(secret)"])
def test_a_mistake_in_a_policy_is_reported_by_line(mistake, assemble, tmp_path, verify):
    (tmp_path / "policy").write_text(f"{POLICY}\r\n{mistake}\n")
    assert_refused(verify("--policy", tmp_path / "policy", assemble()), "policy:5: ")
