"""The master key, sealed under a volume's key: nothing is lost, and a dump holds no key."""

import pytest


@pytest.mark.only("x86_64", "aarch64", "arm-registers")
def test_the_ioctls_refuse_misuse(machine):
    def results(command):
        return dict(line.split() for line in machine.run(command).splitlines())

    assert set(results("poke nobody sealer").values()) == {"EPERM"}
    failures = {name: result for name, result in results("sealer").items() if result != "ok"}
    assert failures == {
        **{f"{name}-unprepared": "ENODATA" for name in ("label", "seal", "arm", "unseal")},
        "prepare-null": "EFAULT",
        "prepare-in-kernel": "EFAULT",
        "prepare-unaligned": "EINVAL",
        "prepare-sealed": "EKEYEXPIRED",
        "resume-sealed": "EKEYEXPIRED",
        "unseal-wrong": "EKEYREJECTED",
    }
    assert machine.cpus_with_key() == 2
