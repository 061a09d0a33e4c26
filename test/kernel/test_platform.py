"""The parts of a real machine that would take the debug registers: KVM, deep idle and FIQ."""

import pytest
from machine import wait_until
from pager import Program

from test.vm.product import GUEST_MODULE

KPROBES = "/sys/kernel/debug/kprobes/enabled"


@pytest.fixture
def load_kvm(bare):
    yield lambda: bare.run("for module in /kvm/*; do insmod $module 2>&-; done; [ -e /dev/kvm ]")
    bare.run("killall -q kvm; while pidof kvm; do sleep 0.1; done; rmmod kvm_amd kvm")


@pytest.mark.only("x86_64")
def test_kvm_and_the_module_exclude_each_other(bare, load_kvm):
    def assert_guests_are_refused():
        assert "KVM_CREATE_VM" in bare.refused("kvm run")
        assert "refusing a KVM guest" in bare.take_clean_log()
        assert bare.cpus_with_key() == 2

    bare.load()
    load_kvm()
    assert_guests_are_refused()
    bare.run("rmmod kvm_amd kvm")
    load_kvm()
    assert_guests_are_refused()
    bare.unload()

    bare.run("kvm run")
    guest = Program(bare, "kvm", "kvm hold")
    assert guest.answer() == "created"
    bare.refused(f"insmod {GUEST_MODULE}")
    assert f"kvm[{guest.pid}] has a KVM guest" in bare.take_clean_log()
    guest.kill()
    bare.load()
    assert_guests_are_refused()


@pytest.mark.only("x86_64")
def test_a_kvm_guest_that_does_run_costs_no_data(machine, load_kvm, volumes):
    """Also the control of the test above: with the module's probe off, a guest takes the key."""
    load_kvm()
    machine.run(f"[ -e {KPROBES} ] || mount -t debugfs debug /sys/kernel/debug")
    with machine.busy_volumes(volumes[2:]) as churn:
        for cpu in 0, 1:
            machine.run(f"echo 0 >{KPROBES}; taskset {1 << cpu} kvm run; echo 1 >{KPROBES}")
            assert machine.cpus_with_key() == 1 - cpu
            if not cpu:
                churn.await_progress()
        wait_until(lambda: machine.counter("waiting_requests"))
        machine.resume(volumes[2])


def tampered(machine, name, cpu):
    return machine.run(f"taskset {1 << cpu} cat /sys/module/tamper/parameters/{name}")


def kept_awake(machine):
    return [cpu for cpu in (0, 1) if tampered(machine, "latency", cpu) == "0"]


@pytest.mark.only("arm-registers", "aarch64-registers")
def test_one_cpu_with_the_key_is_kept_out_of_deep_idle(bare):
    def refuses_to_idle(cpu):
        idle = "echo 1 >/sys/module/tamper/parameters/idle"
        return bare.guest.attempt(f"taskset {1 << cpu} sh -c '{idle}'")[0] != 0

    assert kept_awake(bare) == []
    bare.load()
    assert kept_awake(bare) == [0]
    assert [refuses_to_idle(cpu) for cpu in (0, 1)] == [True, False]
    assert bare.cpus_with_key() == 1
    assert not any(bare.key_registers(cpu=1))

    bare.run("onsocctl resume")
    bare.tamper("flip", cpu=0)
    assert bare.cpus_with_key() == 1
    wait_until(lambda: kept_awake(bare) == [1])
    assert [refuses_to_idle(cpu) for cpu in (0, 1)] == [False, True]
    bare.unload()
    assert kept_awake(bare) == []


@pytest.mark.only("arm-sram")
def test_fiq_is_masked_while_a_secret_is_in_a_register(bare):
    masked = dict(word.split("=") for word in tampered(bare, "fiq", 0).split())
    assert masked == {"local_irq_save": "0", "mask": "1", "save": "1", "restore": "0"}
