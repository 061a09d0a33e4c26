import functools

import pytest
from split_lanes import compile_for_aesni

import driver

SPLIT_AVX512 = "vaes_avx512_split"
BACKENDS = [*driver.BACKENDS, SPLIT_AVX512]


@pytest.fixture(scope="session")
def driver_for(tmp_path_factory):
    """From an architecture to the command that runs its driver."""
    directory = tmp_path_factory.mktemp("drivers")
    return functools.cache(lambda arch: driver.build(arch, directory / arch))


@pytest.fixture(scope="session")
def command_for(driver_for, tmp_path_factory):
    """From a back end to its command. It skips the test if the CPU lacks the instructions."""

    @functools.cache
    def command(name):
        if name == SPLIT_AVX512:
            directory = tmp_path_factory.mktemp(name)
            name, needed = "vaes_avx512", "aesni"
            program = driver.build("x86_64", directory / name, compile_for_aesni(name, directory))
        else:
            program, needed = driver_for(driver.BACKENDS[name]), name
        if driver.report(driver_for(driver.BACKENDS[needed]))[1][needed] == "absent":
            pytest.skip(f"this CPU cannot run {needed}")
        return (*program, name)

    return command


@pytest.fixture(params=BACKENDS)
def backend(request, command_for):
    """The command for each back end."""
    return command_for(request.param)


@pytest.fixture(params=[*BACKENDS, *driver.LIBRARIES])
def implementation(request, command_for, driver_for):
    """The command for each back end, and for <onsoc/aes.h> on each architecture."""
    if request.param in driver.LIBRARIES:
        return (*driver_for(request.param), "api")
    return command_for(request.param)
