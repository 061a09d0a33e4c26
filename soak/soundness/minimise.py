"""Makes false proofs smaller, by forgetting choices for as long as they stay false."""

from soak.soundness.choices import Record
from soak.soundness.trial import Outcome, Rig


def _without(outcome: Outcome, keys: list[str]) -> Record:
    return {key: value for key, value in outcome.case.choices.items() if key not in keys}


def _try(rig: Rig, originals: list[Outcome], candidates: list[list[Record]]) -> list[list[Outcome]]:
    """Tries all the candidates in one file, since each file takes a few processes."""
    origins = [(record, 0) for records in candidates for record in records]
    linked_too = any("object" not in each.falsely_proved for each in originals)
    outcomes = iter(rig.try_all(originals[0].case.source, origins, linked_too) if origins else ())
    return [[next(outcomes) for _ in records] for records in candidates]


def _is_false(outcome: Outcome) -> bool:
    return bool(outcome.falsely_proved) and not outcome.fault


def minimise(rig: Rig, proofs: list[Outcome]) -> list[Outcome]:
    """The proofs are of one source."""
    if proofs[0].case.source.is_annotated:
        return proofs  # A mutant has only one mutation.
    minimal = []
    while proofs:
        # Find the choices that can go singly, and then how many of those can go together.
        singles = [[_without(each, [key]) for key in each.case.choices] for each in proofs]
        shrinking, together = [], []
        for proof, tried in zip(proofs, _try(rig, proofs, singles), strict=True):
            pairs = zip(proof.case.choices, tried, strict=True)
            if spare := [(key, each) for key, each in pairs if _is_false(each)]:
                spare.sort(key=lambda pair: len(pair[1].case.choices))
                keys = [key for key, _ in spare]
                shrinking.append(spare[0][1])
                together.append([_without(proof, keys[:n]) for n in range(2, len(keys) + 1)])
            else:
                minimal.append(proof)
        proofs = [
            min([best, *filter(_is_false, tried)], key=lambda each: len(each.case.choices))
            for best, tried in zip(shrinking, _try(rig, shrinking, together), strict=True)
        ]
    return minimal
