"""The scripts behind docs/laptop.md, with stand-ins for the kernel and the owner.

`./dev soak laptop` boots with them.
"""

import re

import pytest

LIB = '"$PREFIX/lib/onsoc"'
STAND_INS = {
    # Each `open` exits with the next line of `statuses`.
    "onsocctl": """#!/bin/sh
        case $1 in
          seal) exit ${UNSEALED:-0} ;;
          status) exec echo "$STATUS" ;;
        esac
        case $* in *--key-file=-*) cat >>keys ;; esac
        printf '%s|' "$@" | sed "s,$PREFIX/lib/onsoc/,," >>log; echo >>log
        status=$(sed 1q statuses); sed -i 1d statuses; exit ${status:-0}""",
    "dmsetup": '#!/bin/sh\ncat "tables/$3" 2>&-',
    "modprobe": '#!/bin/sh\n[ -z "$NO_MODULE" ]',
    "systemd-ask-password": """#!/bin/sh
        shift 3; echo "$1" >>asked
        [ -s answers ] && sed 1q answers && sed -i 1d answers""",
}
ASK = "--askpass=ask|--tries=3"


class Machine:
    def __init__(self, user):
        self.user = user
        self.files(STAND_INS | dict.fromkeys(["log", "asked", "statuses", "answers", "key"], ""))

    def files(self, files):
        for name, text in files.items():
            (file := self.user.folder / name).parent.mkdir(exist_ok=True)
            file.write_bytes(text.encode())
            file.chmod(0o777)

    def lines(self, name):
        return (self.user.folder / name).read_text().splitlines()

    def shell(self, script):
        return self.user.shell(f'export PATH="$PWD:$PATH" ONSOC_CRYPTTAB=crypttab; {script}')

    def attach(self, crypttab, variables="", **files):
        self.files({"crypttab": crypttab, **files})
        return self.shell(f"{variables} {LIB}/attach-unit disk").returncode


@pytest.fixture
def machine(user):
    return Machine(user)


@pytest.mark.parametrize(
    ("entry", "arguments"),
    [
        ("UUID=12 none luks,onsoc", f"{ASK}|--|/dev/disk/by-uuid/12"),
        ('PARTLABEL="a" - onsoc', f"{ASK}|--|/dev/disk/by-partlabel/a"),
        ("/dev/a none onsoc,tries=0", "--askpass=ask|--tries=0|--|/dev/a"),
        ("/dev/a none onsoc,headless=no", f"{ASK}|--|/dev/a"),
        ("/dev/a none onsoc,headless", "--token-only|--|/dev/a"),
        ("/dev/a - tpm2-device=auto,onsoc", f"{ASK}|--token-type=systemd-tpm2|--|/dev/a"),
        ("/dev/a - fido2-device=auto,onsoc", f"{ASK}|--token-type=systemd-fido2|--|/dev/a"),
        (
            "/dev/a key onsoc,keyfile-size=8,keyfile-offset=4,key-slot=1",
            "--key-file=key|--keyfile-offset=4|--keyfile-size=8|--key-slot=1|--|/dev/a",
        ),
        (
            "/dev/a key onsoc,discard,read-only,no-read-workqueue",
            "--key-file=key|--perf-no_read_workqueue|--allow-discards|--readonly|--|/dev/a",
        ),
        ("/dev/a key onsoc,header=/$(id)*", "--key-file=key|--header=/$(id)*|--|/dev/a"),
        (
            "/dev/a key onsoc,header=/h:LABEL=usb # why",
            "--key-file=key|--header=/run/systemd/cryptsetup/headerdev-disk/h|--|/dev/a",
        ),
        ("/dev/a /missing onsoc,keyfile-size=8", f"{ASK}|--|/dev/a"),
    ],
)
def test_an_entry_becomes_onsocctl_s_options(machine, entry, arguments):
    assert machine.attach(f"other /dev/b none onsoc\ndisk {entry}\n") == 0
    assert machine.lines("log") == [f"open|{arguments}|disk|"]


@pytest.mark.parametrize(
    "crypttab",
    [
        "disk /dev/a none luks,onsoc",
        "\ufeffdisk /dev/a none luks,onsoc\n",
        "# Windows\r\n\r\ndisk /dev/a none luks,onsoc\r\n",
        "  disk\t/dev/a\tnone\tluks,onsoc \t\n",
        "disk /dev/a none luks, onsoc\n",
        "disk /dev/a none luks,onsoc # not discard\n",
    ],
)
def test_a_table_as_people_save_it(machine, crypttab):
    assert machine.attach(crypttab) == 0
    assert machine.lines("log") == [f"open|{ASK}|--|/dev/a|disk|"]


@pytest.mark.parametrize(
    "crypttab",
    [
        "disk /dev/a none luks\nother /dev/b none onsoc\n",
        "#disk /dev/a none onsoc\n",
        "disk /dev/a none luks # onsoc\n",
        "disk /dev/onsoc onsoc header=onsoc,x-onsoc,onsocs\n",
    ],
)
def test_other_volumes_are_left_alone(machine, crypttab):
    assert machine.attach(crypttab, "NO_MODULE=1") == 0
    assert machine.lines("log") == machine.lines("asked") == []


def test_an_open_volume_is_left_alone(machine):
    assert machine.attach("disk /dev/a none onsoc", **{"tables/disk": "crypt"}) == 0
    assert machine.lines("log") == []


def test_the_first_volume_seals(machine):
    machine.attach("disk /dev/a key onsoc", "UNSEALED=1")
    assert machine.lines("log") == ["open|--key-file=key|--seal|--|/dev/a|disk|"]


def test_a_volume_with_a_passphrase_wakes_the_machine(machine):
    def chosen(crypttab):
        machine.files({"crypttab": crypttab})
        return machine.shell(f". {LIB}/crypttab.sh; waking_volume").stdout

    assert chosen("a /dev/a none luks\nb /dev/b key onsoc\nc /dev/c - onsoc\n") == "c\n"
    assert chosen("b /dev/b key onsoc\nc /dev/c key onsoc\n") == "b\n"


@pytest.mark.parametrize(
    ("options", "variables", "statuses", "reason"),
    [
        ("onsoc", "NO_MODULE=1", "", "there is no onsoc.ko for Linux"),
        ("onsoc", "", "1\n1\n", "onsocctl failed"),
        ("onsoc,swap", "", "", "not a LUKS volume"),
    ],
)
def test_only_the_owner_can_do_without_onsoc(machine, options, variables, statuses, reason):
    entry = f"disk /dev/a none {options}"
    assert machine.attach(entry, variables, statuses=statuses, answers="my passphrase\n\n") == 1
    assert machine.attach(entry, variables, answers="my passphrase\nyes\n", asked="") == 0
    assert [reason in question for question in machine.lines("asked")] == [True, True]


def test_a_headless_machine_boots_without_the_module(machine):
    assert machine.attach("disk /dev/a key onsoc,headless", "NO_MODULE=1") == 0
    assert machine.lines("asked") == []


def test_a_wrong_passphrase_never_leads_to_cryptsetup(machine):
    assert machine.attach("disk /dev/a key onsoc", statuses="2\n2\n", answers="yes\n") == 1
    assert [line.split("|")[1] for line in machine.lines("log")] == ["--key-file=key", ASK[:13]]
    assert machine.lines("asked") == []


def test_a_keyscript_is_tried_again(machine):
    machine.files({"script": '#!/bin/sh\necho "$1 $CRYPTTAB_TRIED"', "statuses": "2\n2\n2\n"})
    done = machine.shell(f"ONSOC_KEYSCRIPT=./script {LIB}/attach disk /dev/a word onsoc,tries=2")
    assert (done.returncode, machine.lines("keys")) == (1, ["word 0", "word 1"])


@pytest.mark.parametrize(
    ("cipher", "status", "complaint"),
    [
        ("onsoc_aes", "", None),
        ("aes", "", "disk is NOT protected"),
        ("onsoc_aes", '"freed-memory"', "without init_on_free=1"),
    ],
)
def test_the_check_after_boot_reaches_the_desktop(machine, cipher, status, complaint):
    machine.files(
        {
            "crypttab": "disk /dev/a none onsoc\nclosed /dev/b none onsoc\nstock /dev/c none luks",
            "tables/disk": f"0 8 crypt {cipher}-xts-plain64",
            "tables/stock": "0 8 crypt aes-xts-plain64",
            "onsoc": "an earlier notice",
            "busctl": '#!/bin/sh\necho "$@"',
        }
    )
    done = machine.shell(f"STATUS='{status}' RUNTIME_DIRECTORY=. {LIB}/check")
    shown = machine.shell(f"{LIB}/notify onsoc").stdout
    assert done.returncode == bool(complaint)
    for text in done.stdout, shown:
        assert (complaint in text and len(text.splitlines()) == 2) if complaint else text == ""


@pytest.mark.parametrize(
    ("options", "line"), [("luks", "quiet"), ("onsoc", "quiet init_on_free=1")]
)
def test_grub_has_freed_memory_wiped(machine, options, line):
    text = (machine.user.prefix / "../etc/default/grub.d/onsoc.cfg").read_text()
    text = text.replace("/usr/lib/onsoc", LIB)
    machine.files({"crypttab": f"disk /dev/a none {options}", "grub.cfg": text})
    script = "GRUB_CMDLINE_LINUX=quiet; . ./grub.cfg; echo $GRUB_CMDLINE_LINUX"
    assert machine.shell(f"sh -ec '{script}'").stdout == f"{line}\n"


def test_a_token_s_plugin_is_taken_along(user):
    def listed(types):
        return user.runs(f"{LIB}/onsocctl-files {types}")

    assert "libgcc_s.so" in listed("") and "systemd-tpm2" not in listed("")
    for name in "/onsocctl\n", "/libcryptsetup-token-systemd-tpm2.so\n", "/libsystemd-shared":
        assert name in listed("systemd-tpm2")


def test_the_prompt_outlasts_a_stop_and_wrong_passphrases(machine):
    onsocctl = """#!/bin/sh
        case $1 in
          status) [ -e sealed ] && echo '"cpus": 0' || echo '"cpus": 2' ;;
          seal) echo "$*" >>log ;;
          unseal)
            [ -e sealed ] || { echo disarmed >>log; exit; }
            echo try >>log; [ $(grep -c try log) = 3 ] && rm sealed ;;
        esac"""
    machine.files({"onsocctl": onsocctl, "stty": "#!/bin/sh", "sleep": "#!/bin/sh", "tty": ""})
    # The output ends when the prompt does.
    machine.shell(f"pid=$({LIB}/wake-prompt tty header); touch sealed; kill $pid")
    assert machine.lines("log") == ["seal --on-sleep", "try", "try", "try", "disarmed"]


@pytest.mark.parametrize("unit", ["onsoc-check.service", "onsoc-sleep.service"])
def test_systemd_accepts_the_unit(user, unit):
    text = (user.prefix / "lib/systemd/system" / unit).read_text()
    user.writes({unit: re.sub(r"=/usr(/lib/onsoc/.*)", rf'="{user.prefix}\1"', text)})
    assert user.runs(f"systemd-analyze verify --man=no --recursive-errors=no ./{unit}") == ""
