"""Read-ahead, replacement and faults side by side, by counts. window.c makes the accesses."""

import pytest

pytestmark = pytest.mark.only("aarch64-registers")


def faults_and_loads(pager, walk):
    return tuple(map(int, pager.run(f"window {walk}").split()))


def test_a_run_of_faults_reads_ahead(pager):
    faults, loads = faults_and_loads(pager, "forwards")
    assert faults < 40 < 90 < loads <= 102
    # The control: nothing is read ahead of a walk the other way.
    faults, loads = faults_and_loads(pager, "backwards")
    assert faults == loads > 90


def test_a_loop_just_larger_than_the_window_keeps_most_of_it(pager):
    _, loads = faults_and_loads(pager, "loop")
    # No policy can keep the 4 of 36 pages that do not fit.
    assert 11 <= loads < 50


def test_a_scan_leaves_the_pages_that_are_used_often(pager):
    _, loads = faults_and_loads(pager, "hot")
    # The scan itself is half of the accesses. Evicting in the order of loading gives 56.
    assert 40 < loads < 54


def test_a_page_that_is_used_while_on_notice_faults_but_is_not_loaded(pager):
    faults, loads = faults_and_loads(pager, "loop")
    assert faults >= loads + 2


def test_leases_grow_for_pages_that_keep_returning(pager):
    _, loads = faults_and_loads(pager, "busy")
    # Evicting in the order of loading gives 75, and no policy gives under 45.
    assert 45 <= loads < 68


def test_a_write_faults_once_where_the_cpu_sets_no_dirty_bit(pager):
    assert 96 <= int(pager.run("window writes")) < 110


# Only the larger window gives notice.
@pytest.mark.parametrize("frames", [4, 16])
def test_threads_that_share_pages_lose_no_write(pager, frames):
    assert pager.run(f"window sharing {frames}").split() == ["450"] * (frames + 4)
    assert pager.counter("pages_sealed") > 500
