"""Tries batches until there are enough programs, and reports what went wrong."""

import itertools
import sys
from collections import defaultdict, deque
from collections.abc import Iterator
from concurrent.futures import Executor

from soak.soundness.choices import operations
from soak.soundness.minimise import minimise
from soak.soundness.plan import Batch
from soak.soundness.saved import repeat_command, save
from soak.soundness.source import Source
from soak.soundness.summary import Summary
from soak.soundness.trial import Outcome, Rig
from tools.execution.commands import Failure

MAX_FAILURES = 10  # Of whole batches, or of the programs' own controls.
PROGRESS_INTERVAL = 25_000


def try_batches(
    rig: Rig, pool: Executor, jobs: int, batches: Iterator[Batch], programs: int
) -> tuple[Summary, int]:
    """Also returns how many batches failed. The result does not depend on `jobs`."""
    summary, failures, reported = Summary(), 0, 0
    pending = deque(
        (each, pool.submit(each.run, rig)) for each in itertools.islice(batches, 2 * jobs)
    )
    while (
        summary.total["programs"] < programs and max(failures, len(summary.faulty)) < MAX_FAILURES
    ):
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
    for number, outcome in enumerate(faulty[:MAX_FAILURES], 1):
        save(rig, outcome.case, folder := rig.work / f"fault{number}")
        print(f"FAILED a program is wrong, or was run wrongly: {outcome.fault}")
        print(f"    {repeat_command(rig, folder)}")


def _kind(proof: Outcome) -> str:
    remaining = ", ".join(sorted(operations(proof.case.choices))) or "plain code"
    return f"{' '.join(sorted(proof.leaks))}: {remaining}"


def report_false_proofs(rig: Rig, pool: Executor, proofs: list[Outcome], limit: int) -> None:
    """Minimises up to `limit` of them, and saves the smallest of each kind."""
    sample = sorted(proofs, key=lambda each: each.digest)[:limit]
    by_source: dict[Source, list[Outcome]] = defaultdict(list)
    for proof in sample:
        by_source[proof.case.source].append(proof)
    kinds: dict[str, list[Outcome]] = defaultdict(list)
    for minimal in pool.map(minimise, itertools.repeat(rig), by_source.values()):
        for proof in minimal:
            kinds[_kind(proof)].append(proof)

    print(f"\n{len(sample)} of {len(proofs)} false proofs were minimised, to {len(kinds)} kinds:")
    commonest_first = sorted(kinds.items(), key=lambda item: (-len(item[1]), item[0]))
    for number, (kind, alike) in enumerate(commonest_first, 1):
        smallest = min(alike, key=lambda each: len(each.case.choices))
        alone = save(rig, smallest.case, folder := rig.work / f"false{number}")
        isas = " ".join(sorted({each.case.source.machine.name for each in alike}))
        titles = ", ".join(sorted({each.case.source.title for each in alike}))
        files = " and ".join(alone.falsely_proved) or "only beside other programs"
        print(f"FALSE PROOF {len(alike):3} x {kind} ({titles}; {isas}; {files})")
        print(f"    {repeat_command(rig, folder)}", flush=True)
