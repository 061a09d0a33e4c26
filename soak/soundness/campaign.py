"""Tries batches until there are enough programs, and reports what went wrong."""

import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future

from soak.soundness.kinds import classify
from soak.soundness.plan import Batch
from soak.soundness.saved import repeat_command, save
from soak.soundness.summary import Summary
from soak.soundness.trial import Outcome, Rig
from tools.execution.commands import Failure

# The campaign gives up after this many batches have failed, or programs have failed their controls.
MAX_FAILURES, MAX_FAULTS = 10, 1000
FAULTS_SAVED = 10
PROGRESS_INTERVAL = 25_000


def try_batches(
    rig: Rig, pool: Executor, jobs: int, batches: Iterator[Batch], programs: int
) -> tuple[Summary, int]:
    """Also returns how many batches failed. The result does not depend on `jobs`."""
    summary, failures, reported = Summary(), 0, 0
    pending: deque[tuple[Batch, Future[list[Outcome]]]] = deque()
    while (missing := programs - summary.total["programs"]) > 0:
        if failures >= MAX_FAILURES or len(summary.faulty) >= MAX_FAULTS:
            break
        while len(pending) < 4 * jobs and sum(each.size for each, _ in pending) < missing:
            pending.append((following := next(batches), pool.submit(following.run, rig)))
        batch, outcomes = pending.popleft()
        try:
            for outcome in outcomes.result():
                summary.add(outcome, batch.linked_too)
        except Failure as failure:
            failures += 1
            print(
                f"FAILED {batch.source.title}, {batch.source.machine.name}: {failure}", flush=True
            )
        if summary.total["programs"] >= reported + PROGRESS_INTERVAL:
            reported = summary.total["programs"]
            print(f"{reported} programs, {len(summary.false_proofs)} false proofs", file=sys.stderr)
    for _, outcomes in pending:
        outcomes.cancel()
    return summary, failures


def report_faults(rig: Rig, faulty: list[Outcome]) -> None:
    for number, outcome in enumerate(faulty[:FAULTS_SAVED], 1):
        save(rig, outcome.case, folder := rig.work / f"fault{number}")
        print(f"FAILED a program is wrong, or was run wrongly: {outcome.fault}")
        print(f"    {repeat_command(rig, folder)}")
    if len(faulty) > FAULTS_SAVED:
        print(f"FAILED and so were {len(faulty) - FAULTS_SAVED} more")


def report_false_proofs(rig: Rig, pool: Executor, proofs: list[Outcome], limit: int) -> None:
    """Saves one program of each kind."""
    kinds, unclassified = classify(rig, pool, proofs, limit)
    print(f"\nThe {len(proofs)} false proofs are of {len(kinds)} kinds", end="")
    print(f", but for {unclassified} beyond --minimise:" if unclassified else ":")
    for number, kind in enumerate(sorted(kinds, key=lambda each: -len(each.members)), 1):
        alone = save(rig, kind.example.case, folder := rig.work / f"false{number}")
        sources = [each.case.source for each in kind.members]
        titles = ", ".join(sorted({each.title for each in sources}))
        isas = " ".join(sorted({each.machine.name for each in sources}))
        files = " and ".join(alone.falsely_proved) or f"only in {rig.work}/batch-*"
        print(f"FALSE PROOF {len(kind.members):3} x {kind} ({titles}; {isas}; {files})")
        print(f"    {repeat_command(rig, folder)}", flush=True)
