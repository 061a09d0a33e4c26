"""Boots each configuration once, and gives every test a machine with the module not loaded."""

import re
import subprocess
from pathlib import Path

import pytest
from luks import special_volumes, three_volumes
from machine import Machine
from pager import Dumps
from secure import secure_programs
from ssh import boot_with_openssh, wiped_module

from test.vm.boards import BOARDS
from test.vm.guest import boot
from test.vm.kernels import DEFAULT_VERSION, VERSIONS, checked_kernel, stock_kernel
from test.vm.product import GLUE, build_folder, build_module, confine, guest_files, loadable
from test.vm.secure_world import boot_secure, secure_kernel
from test.vm.userland import Userland
from tools.paths import BUILD, CLANG, ROOT
from tools.schedule import jobs_for
from tools.targets import TARGETS

GUEST = Path(__file__).with_name("guest")
KERNELS = [*BOARDS, pytest.param("checked", marks=pytest.mark.soak)]
# Without --soak, a test runs on the first two of these that it applies to.
SHORT_CONFIGURATIONS = [
    "x86_64-registers",
    "aarch64-registers",
    "aarch64-sram",
    "arm-sram",
    "secure-registers",
]
CONFIGURATIONS = [*SHORT_CONFIGURATIONS, "arm-registers"]


def pytest_addoption(parser):
    shards = [*CONFIGURATIONS, "rest"]
    parser.addoption("--shard", choices=shards, help="one configuration, or the tests with none")
    parser.addoption("--ending", help="how test_ending.py ends the guest")
    kernels = [*VERSIONS, "checked"]
    parser.addoption("--kernel", choices=kernels, help="one of Debian's, or ours for AArch64")
    parser.addoption("--soak", action="store_true", help="run every test wherever it applies")
    campaign = parser.getgroup("test_campaign.py and test_agent_dumps.py")
    campaign.addoption("--board", choices=BOARDS, default="x86_64")
    campaign.addoption("--lives", type=int, default=1, help="boots, each of which ends in a kill")
    campaign.addoption("--dumps", type=int, default=3, help="in each life")


def pytest_configure(config):
    config.addinivalue_line("markers", "only(*words): for configurations with one of those words")
    config.addinivalue_line("markers", "last: ends the guest, so it runs after the other tests")
    config.addinivalue_line("markers", "everywhere: on each configuration, even without --soak")
    config.addinivalue_line("markers", "checked: needs --kernel=checked")
    config.addinivalue_line("markers", "soak: left to ./dev soak")


def shard_of(item):
    return item.callspec.params["booted"] if "booted" in item.fixturenames else "rest"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    is_short = not config.getoption("soak")

    def applies(item):
        if is_short and item.get_closest_marker("soak"):
            return False
        if item.get_closest_marker("checked") and config.getoption("kernel") != "checked":
            return False
        mark = item.get_closest_marker("only")
        shards = [*(SHORT_CONFIGURATIONS if is_short else CONFIGURATIONS), "rest"]
        shards = [each for each in shards if not mark or any(word in each for word in mark.args)]
        if is_short and shard_of(item) != "rest" and not item.get_closest_marker("everywhere"):
            shards = shards[:2]
        return shard_of(item) in shards

    items[:] = filter(applies, items)
    items.sort(key=lambda item: bool(item.get_closest_marker("last")))
    if shard := config.getoption("shard"):
        for needed in (f"--shard={each}" for each in [*SHORT_CONFIGURATIONS, "rest"]):
            if not any(needed in job.arguments for job in jobs_for(["test/kernel"])):
                raise pytest.UsageError(f"tools/schedule.txt has no job for {needed}")
        items[:] = [item for item in items if shard_of(item) == shard]


def kernel_named(name, config):
    """The name is `checked`, `secure`, a board, or `BOARD@VERSION`."""
    if name == "checked" or (name, config.getoption("kernel")) == ("aarch64", "checked"):
        return checked_kernel()
    if config.getoption("kernel") == "checked":
        pytest.exit("--kernel=checked needs --shard=aarch64-registers")
    if name == "secure":
        return secure_kernel(config.getoption("kernel") or DEFAULT_VERSION)
    board, _, version = name.partition("@")
    return stock_kernel(BOARDS[board], config.getoption("kernel") or version or DEFAULT_VERSION)


@pytest.fixture(scope="session", params=KERNELS)
def kernel(request):
    return kernel_named(request.param, request.config)


@pytest.fixture(scope="session")
def volumes(tmp_path_factory):
    return three_volumes(tmp_path_factory.mktemp("luks"), "disk")


@pytest.fixture(scope="session")
def cold_volumes(tmp_path_factory):
    """No other test uses these, so none has left their keys in DRAM."""
    return three_volumes(tmp_path_factory.mktemp("luks"), "cold")


@pytest.fixture(scope="session")
def special(tmp_path_factory):
    return {volume.name: volume for volume in special_volumes(tmp_path_factory.mktemp("luks"))}


@pytest.fixture(scope="session")
def find_bytes(tmp_path_factory):
    program = tmp_path_factory.mktemp("tools") / "find_bytes"
    subprocess.run(
        [CLANG, "-O2", Path(__file__).with_name("find_bytes.c"), "-o", program], check=True
    )
    return program


def manuals_example(userland, folder):
    (source,) = re.findall(r"```c\n(.*?)```", (ROOT / "docs/pager.md").read_text(), re.DOTALL)
    (folder / "example.c").write_text(source)
    aes = f"-I{BUILD}/include", f"-L{BUILD}/lib/aarch64-linux-gnu", "-lonsoc_aes"
    sources = [folder / "example.c", GLUE / "library/memory.c"]
    return userland.compile(sources, folder / "pager-example", *aes)


def borrowing_program(board, userland, folder):
    source = GUEST / "borrower"
    unit = confine(board, source / "mix.c", folder, "-fPIC", "-fonsoc-overflow=onchip")
    inputs = [source / "program.c", unit, TARGETS[board.name].libraries / "libonsoc_onchip.a"]
    return userland.compile(inputs, folder / "borrower")


def borrowing_module(kernel):
    exports = f"KBUILD_EXTRA_SYMBOLS={build_folder(kernel)}/onsoc/Module.symvers"
    return loadable(build_module(kernel, GUEST / "borrower", "borrower", exports))


def token_files(userland, folder):
    source = GUEST / "token"
    shared = "-shared", "-fPIC", f"-Wl,--version-script={source}/plugin.map"
    plugin = userland.compile([source / "plugin.c"], folder / "plugin.so", *shared)
    return {
        "lib/x86_64-linux-gnu/cryptsetup/libcryptsetup-token-mock.so": plugin.read_bytes(),
        "bin/add-key": userland.compile([source / "add-key.c"], folder / "add-key").read_bytes(),
    }


def lockd_programs(userland, folder):
    daemon = sorted(GLUE.glob("lockd/*.c"))
    return [
        userland.compile(daemon, folder / "onsoc-lockd", '-DONSOC_VERSION=""', "-lsystemd"),
        userland.compile([GUEST / "logind/mock.c"], folder / "mock-logind", "-lsystemd"),
        userland.program("usr/bin/dbus-daemon"),
    ]


@pytest.fixture(scope="session", params=CONFIGURATIONS)
def booted(request, volumes, cold_volumes, special, tmp_path_factory):
    name, store = request.param.split("-")
    kernel = kernel_named(name, request.config)
    userland, folder = Userland(kernel.board), tmp_path_factory.mktemp("tools")
    library = GLUE / "library/memory.c"
    tools = [userland.compile([file, library], folder / file.stem) for file in GUEST.glob("*.c")]
    if request.param == "aarch64-sram":
        tools.append(manuals_example(userland, folder))
    if name == "x86_64":
        tools.append(userland.program("sbin/apparmor_parser"))
        tools += [userland.compile([file], folder / file.stem) for file in GUEST.glob("x86/*.c")]
        tools.append(userland.compile([GUEST / "agent/agent_client.c"], folder / "agent_client"))
    if store == "sram":
        tools.append(borrowing_program(kernel.board, userland, folder))
    if name == "secure":
        tools += secure_programs(userland, folder)
    if has_desktop := request.param in ("x86_64-registers", "aarch64-sram"):
        tools += lockd_programs(userland, folder)
    files = guest_files(kernel, *tools)
    files["etc/bus.conf"] = (GUEST / "logind/bus.conf").read_bytes()
    files["etc/passwd"] = b"root:x:0:0::/:/bin/sh\n"
    if store == "sram":
        files["borrower.ko"] = borrowing_module(kernel)
    if name == "x86_64":
        for order, module in enumerate(kernel.modules(["kvm-amd"]).values()):
            files[f"kvm/{order}.ko"] = module
        files |= token_files(userland, folder)
    files["tamper.ko"] = loadable(build_module(kernel, GUEST / "tamper", "tamper"))
    for volume in (*volumes, *cold_volumes, *special.values()):
        files[f"volumes/{volume.name}"] = volume.header
    # The extra self-tests are slow, so only the test of them turns them on.
    options = ["cryptomgr.noextratests=1"]
    if request.config.getoption("ending") == "kdump":
        options.append("crashkernel=16M")
    modules = ["essiv", "algif_aead"] if has_desktop else []
    if name in ("x86_64", "secure"):
        # Older kernels' ext4 asks the crypto API for its checksum.
        modules += ["ext4"] + ["crc32c_generic"] * kernel.release.startswith(("6.1.", "6.12."))
    start = boot_secure if name == "secure" else boot
    with start(kernel, files, *options, modules=modules) as guest:
        guest.run("insmod /tamper.ko; dmesg -c")
        yield Machine(guest, store)


@pytest.fixture
def bare(booted):
    yield booted
    booted.reset()
    booted.take_clean_log()


@pytest.fixture
def machine(bare):
    """With the module loaded."""
    bare.load()
    return bare


@pytest.fixture
def bare_pager(bare, monkeypatch):
    """With the board's SRAM, if any. Afterwards it kills what is still protected, and then the
    pager must hold nothing."""
    if bare.board.sram:
        monkeypatch.setattr(bare, "store", "sram")
    yield bare
    if bare.run("[ ! -e /dev/onsoc ] || echo loaded"):
        bare.run("""
            killall -q -9 sleep ordinary sqlite3
            until read -r users </sys/module/onsoc/refcnt && [ $users = 0 ]; do
                kill -9 $(grep -ls /dev/onsoc /proc/[0-9]*/maps | cut -d/ -f3) 2>&-; sleep 0.1
            done""")
        status = bare.status()
        assert status["pager"]["frames"]["free"] == status["pager"]["frames"]["total"]
        left = "processes", "protected_bytes", "plaintext_bytes", "waiting_faults"
        assert [status["counters"][name] for name in left] == [0] * len(left)


@pytest.fixture
def pager(bare_pager):
    bare_pager.load()
    return bare_pager


@pytest.fixture(scope="session", params=["x86_64", pytest.param("aarch64", marks=pytest.mark.soak)])
def openssh(request, volumes, tmp_path_factory):
    """A guest of its own, which wipes what it frees."""
    kernel = kernel_named(request.param, request.config)
    files = {f"volumes/{volumes[0].name}": volumes[0].header}
    if request.config.getoption("soak"):
        files["wiped.ko"] = wiped_module(kernel)
    with boot_with_openssh(kernel, tmp_path_factory.mktemp("tools"), files) as machine:
        yield machine


@pytest.fixture
def bare_signer(openssh):
    yield openssh
    openssh.run("killall -q -9 onsocctl ssh-agent agent_client spin; rm -rf /tmp/*")
    openssh.reset()
    openssh.take_clean_log()


@pytest.fixture
def signer(bare_signer):
    bare_signer.load()
    return bare_signer


@pytest.fixture
def dumps(booted, find_bytes, tmp_path):
    return Dumps(booted, find_bytes, tmp_path)


@pytest.fixture
def report(request, capsys):
    """Prints lines that are shown even when the test passes."""

    def show(*lines):
        with capsys.disabled():
            print("", *(f"{request.node.name}: {line}" for line in lines), sep="\n")

    return show
