"""The volumes, wrapped keys and ioctl callers of commit efe8761 still work.

The digests here were recorded from that commit's own code. Never change them.
"""

import hashlib

import pytest
from luks import KNOWN_KEY

from test.aes.reference import wrap

# SHA-256 of the 16 KiB that `churn fill DEVICE 1` leaves on the disk, under the start of KNOWN_KEY.
CIPHERTEXTS = {
    "old-xts": "7bbcc4d43760147edf8ec761be234a842ca3edc5378a2074156538127ee0f0ab",
    "old-cbc": "f30394be498a1cf223b9438d1ad63d48cf826d510a348915e5965d0501e9fd4f",
    "old-ctr": "fdde352d971d177f1c7327a29cbabd9e18c075870b33c9dd0db4a86f0b2f8ab9",
}
# SHA-256 of KNOWN_KEY as an XTS key, wrapped under the master key 64, 65, ... 95.
WRAPPED = "37253069cf66948a1e48b34c9928b4dfc89aecb78c32843856f087681c2d80e8"


@pytest.mark.only("x86_64")
def test_volumes_are_written_and_read_as_they_were(machine, special):
    written = {}
    for volume in map(special.get, CIPHERTEXTS):
        machine.insert(volume)
        machine.open(volume)
        written[volume.name] = machine.run(f"""
            churn fill {volume.mapped} 1 && churn check {volume.mapped} 1 || exit
            start=$(dmsetup table {volume.name} | cut -d' ' -f8)
            dmsetup remove {volume.name}
            dd if={volume.device} skip=$start count=32 iflag=direct 2>&- | sha256sum""").split()[0]
    assert written == CIPHERTEXTS


def test_the_reference_wraps_as_it_did():
    assert hashlib.sha256(wrap(bytes(range(64, 96)), KNOWN_KEY, xts=True)).hexdigest() == WRAPPED


@pytest.mark.only("x86_64")
def test_a_program_built_with_the_old_header_works(machine, tmp_path):
    wrapped = machine.run("old_caller wrap")
    master = machine.master_key(tmp_path)[0]
    # The last 16 bytes are a fingerprint, which differs at each load.
    assert bytes.fromhex(wrapped)[:-16] == b"onsoc-key-1\0" + wrap(master, KNOWN_KEY, xts=True)

    table = f"0 128 crypt onsoc_aes-xts-plain64 {wrapped} 0 /dev/ram3 0"
    machine.run(f"dmsetup create x --table '{table}' && churn fill /dev/mapper/x 1")
    store = f"{machine.store} {machine.status()['aes']}"
    assert machine.run("old_caller status") == f"{store} cpus=2/2 keys=1 stale=0 losses=0"
    machine.destroy_master_key()
    assert machine.run("old_caller status") == f"{store} cpus=0/2 keys=1 stale=1 losses=1"
    machine.run("old_caller wrap && churn check /dev/mapper/x 1 && old_caller pager")
