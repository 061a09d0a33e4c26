"""Whatever happens to the master key, no data is lost."""

import os

import pytest
from machine import wait_until

CPU1 = "/sys/devices/system/cpu/cpu1/online"


def read_on_cpu(machine, cpu):
    """Does I/O whose cryptography starts on that CPU, and returns how much of it was deferred."""
    table = f"0 128 crypt onsoc_aes-xts-plain64 $(poke wrap 1 {os.urandom(64).hex()}) 0 /dev/ram3 0"
    machine.run(f'dmsetup create x --table "{table} 2 no_read_workqueue no_write_workqueue"')
    machine.run(f"taskset {1 << (1 - cpu)} churn fill /dev/mapper/x 1")
    before = machine.counter("deferred_requests")
    machine.run(f"taskset {1 << cpu} churn check /dev/mapper/x 1 && dmsetup remove x")
    return machine.counter("deferred_requests") - before


def assert_io_waits_until_resume(machine, volumes, churn):
    wait_until(lambda: machine.counter("waiting_requests"))
    assert machine.status()["master_key"]["lost"]
    assert "I/O waits for `onsocctl resume`" in machine.take_clean_log()
    disks = "for disk in /dev/ram[012]; do dd if=$disk bs=64k skip=16 count=17 iflag=direct; done"
    written = machine.run(f"{disks} 2>&- | md5sum")

    # A new master key alone revives nothing.
    machine.run("onsocctl resume")
    assert machine.counter("stale_keys") == len(volumes)
    assert machine.run(f"{disks} 2>&- | md5sum") == written

    for restored, volume in enumerate(volumes, 1):
        machine.resume(volume)
        assert machine.counter("stale_keys") == len(volumes) - restored
    churn.await_progress()
    assert machine.cpus_with_key() == 2


def test_hotplug_luks_suspend_and_clobbering(machine, volumes):
    in_registers = machine.store == "registers"
    with machine.busy_volumes(volumes) as churn:
        for _ in range(2):
            machine.run(f"echo 0 >{CPU1}")
            churn.await_progress()
            machine.run(f"echo 1 >{CPU1}")
            assert machine.cpus_with_key() == (1 if in_registers else 2)
            churn.await_progress()
            machine.run("onsocctl resume")
            assert machine.cpus_with_key() == 2

        for volume in (volumes[0], volumes[2]):
            machine.run(f"cryptsetup luksSuspend {volume.name}")
            assert machine.counter("keys") == len(volumes) - 1
            machine.resume(volume)
        churn.await_progress()

        if in_registers:
            machine.tamper("flip", cpu=0)
            churn.await_progress()
            assert machine.cpus_with_key() == 1
            machine.run("onsocctl resume")

        machine.destroy_master_key()
        assert_io_waits_until_resume(machine, volumes, churn)

        # The table still holds the key as it was wrapped at first.
        machine.run("dmsetup table --showkeys disk1 | dmsetup load disk1 && dmsetup resume disk1")


@pytest.mark.only("x86_64")
def test_any_one_register_may_be_overwritten(machine):
    """As KVM does for a guest with a breakpoint. I/O starts on that CPU before anything checks."""
    key = os.urandom(64).hex()
    table = "0 128 crypt {}-xts-plain64 {} 0 /dev/ram3 0 2 no_read_workqueue no_write_workqueue"
    machine.run(f"""
        dmsetup create ours --table "{table.format("onsoc_aes", f"$(poke wrap 1 {key})")}" &&
        dmsetup create stock --table "{table.format("aes", key)}" """)
    for index, word in enumerate(machine.key_registers()):
        machine.tamper("overwrite", value=f'"{index} {0 if index % 2 and word else 0x401000:x}"')
        machine.run(f"taskset 1 churn fill /dev/mapper/ours {index}")
        machine.run(f"churn check /dev/mapper/stock {index} && onsocctl resume")
        assert machine.key_registers()[index] == word
    assert machine.counter("deferred_requests") > index


@pytest.mark.only("registers")
def test_a_cpu_without_the_key_hands_its_work_over(machine):
    assert read_on_cpu(machine, 0) == 0
    machine.tamper("flip", cpu=0)
    assert read_on_cpu(machine, 0) > 0
    assert "CPU 0 has lost the master key" in machine.take_clean_log()
    machine.run("onsocctl resume")
    assert read_on_cpu(machine, 0) == 0


@pytest.mark.only("registers")
def test_the_last_cpu_with_the_key_stays_online(machine):
    # Nothing has used CPU 0's copy since, so the module has yet to notice.
    machine.tamper("flip", cpu=0)
    machine.refused(f"echo 0 >{CPU1}")
    assert "only copy of the master key" in machine.take_clean_log()
    machine.run(f"onsocctl resume && echo 0 >{CPU1}")
    assert machine.cpus_with_key() == 1


@pytest.mark.only("registers")
def test_a_cpu_that_was_offline_at_load_gets_the_key_at_resume(bare):
    bare.run(f"echo 0 >{CPU1}")
    bare.load()
    bare.run(f"echo 1 >{CPU1} && onsocctl resume")
    assert bare.key_registers(cpu=0) == bare.key_registers(cpu=1)
    assert "perf-cpu1 ENOSPC" in bare.run("poke breakpoints")


@pytest.mark.only("x86_64")
def test_suspend_to_ram(machine, volumes):
    guest = machine.guest
    with machine.busy_volumes(volumes) as churn:
        guest.start("echo deep >/sys/power/mem_sleep && echo mem >/sys/power/state")
        wait_until(lambda: guest.monitor("query-status")["status"] == "suspended")
        guest.monitor("system_wakeup")
        assert guest.collect() == (0, "")
        assert_io_waits_until_resume(machine, volumes, churn)


@pytest.mark.only("x86_64", "aarch64-sram")
def test_stock_dm_crypt_does_not_depend_on_the_master_key(machine):
    table = f"0 128 crypt aes-xts-plain64 {os.urandom(32).hex()} 0 /dev/ram3 0"
    machine.run(f"dmsetup create x --table '{table}' && churn fill /dev/mapper/x 1")
    assert machine.counter("keys_blocking_suspend") == 0
    machine.destroy_master_key()
    machine.run("churn check /dev/mapper/x 1 && churn fill /dev/mapper/x 2")


def test_a_key_that_nobody_can_restore(bare):
    bare.load("outrank=1")
    table = f"0 128 crypt aes-xts-plain64 {os.urandom(32).hex()} 0 /dev/ram3 0"
    bare.run(f"dmsetup create x --table '{table}' && churn fill /dev/mapper/x 1")

    # With pm_test, a suspend that is wrongly allowed returns by itself.
    bare.refused("echo freezer >/sys/power/pm_test; echo freeze >/sys/power/state")
    bare.run("echo none >/sys/power/pm_test")
    assert "refusing to suspend" in bare.take_clean_log()

    bare.destroy_master_key()
    assert "Input/output error" in bare.refused("churn fill /dev/mapper/x 2")
    assert "under a lost master key" in bare.take_clean_log()
    bare.refused(f"dmsetup create y --table '{table}'")
    bare.run(f"onsocctl resume && dmsetup create y --table '{table}'")
    bare.run("churn check /dev/mapper/y 1")


@pytest.mark.only("x86_64", "aarch64-registers")
def test_waiting_io_can_be_failed(machine, volumes):
    volume = volumes[1]
    machine.insert(volume)
    machine.open(volume)
    machine.run(f"churn fill {volume.mapped} 1")
    machine.destroy_master_key()
    machine.run(f"churn fill {volume.mapped} 2 >/tmp/out 2>&1 &")
    wait_until(lambda: machine.counter("waiting_requests"))

    machine.refused(f"echo wrong | onsocctl resume {volume.name}")
    assert machine.counter("waiting_requests")
    machine.run("echo 0 >/sys/module/onsoc/parameters/wait_for_resume")
    wait_until(lambda: "Input/output error" in machine.run("cat /tmp/out"))
    machine.resume(volume)
    machine.run(f"churn check {volume.mapped} 1")
