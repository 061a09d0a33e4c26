"""What a sealed function puts on the bus, against the construction in docs/sealing.md."""

import itertools

import pytest
from construction import WORD, sealed_stores, whole_pad

from tools.execution.call import SECRETS, SEEDS
from tools.execution.emulator import Emulator
from tools.execution.recording import Crash


def draws(seed):
    """As recorder.c makes them."""
    while True:
        seed ^= (seed << 13) % WORD
        seed ^= seed >> 7
        seed ^= (seed << 17) % WORD
        yield seed


def test_it_is_proved_and_computes_what_the_wiped_build_does(sealed, wiped):
    assert sealed.verdict() == "proved"
    assert sealed.results() == wiped.results()


def test_no_value_and_no_xor_of_two_follows_the_secret(sealed, wiped):
    assert not sealed.leaks()
    assert wiped.leaks() == {"unsealed"}


def test_each_store_has_the_next_nonce_and_the_pad_of_full_aes(sealed):
    low, high = itertools.islice(draws(SEEDS[0]), 2)
    stores = sealed_stores(sealed.run())
    assert [nonce for nonce, *_ in stores] == list(range(1, len(stores) + 1))
    key = high << 64 | low
    plaintexts = [text ^ whole_pad(key, nonce, at) % WORD for nonce, at, text in stores]
    key_words = memoryview(SECRETS[0]).cast("Q")[:4]
    assert all(plaintexts.count(word) >= 50 for word in key_words)


def test_no_register_keeps_anything_of_the_key(sealed):
    one, other = (sealed.run(seed=seed).at_return for seed in SEEDS)
    assert one == other


def test_it_traps_before_it_reads_the_secret_if_the_generator_fails(sealed):
    with Emulator(sealed.rig.machine.abi) as emulator:
        with pytest.raises(Crash):
            emulator.execute(sealed.call(seed=0))
        assert emulator.recorder.contents.path_length > 10, "it must try again"
        assert sealed.executable.symbols["work.overflow"] not in emulator.path()
