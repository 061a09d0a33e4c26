"""No single fault in a record hides a spill, unless the threat model says that it can."""

import re
import subprocess
from dataclasses import dataclass

import pytest
from assembly import Assembly
from toolchain import HERE, must_run, verify

from tools.execution.mutations import DIALECTS, with_a_spill
from tools.paths import CLANG, LLVM_BIN, ONSOC_CC, ROOT
from tools.targets import TARGETS

EXAMPLES = [
    (path.stem, name)
    for path in sorted((ROOT / "examples").glob("*.c"))
    for name, target in TARGETS.items()
    if path.stem != "main" and (target.aes_flags or "aes" not in path.stem)
]
# For each kind of trust that the tests exploit, how a report lists it.
TRUSTED = {
    "Register": "the compiler has marked .* in the right registers|the compiler's public marks",
    "Position": "the compiler has marked .* wherever needed|the compiler's public marks",
    "Omission": "the compiler is right that no mark is needed for 'first'",
    "Convention": "the compiler has kept the C ABI",
    "Address": "the compiler has recorded the right address for the variable 'spare'",
}


@dataclass(frozen=True)
class Spills:
    spare: str  # A register that no mark names.
    value: tuple[str, ...]  # Stores the register {}, and leaves no other trace of it.
    pointee: tuple[str, ...]  # The same for what it points to.


_ARM = Spills(
    "r10",
    ("str {}, [sp, #-252]",),
    ("push {{r10}}", "ldr r10, [{}]", "str r10, [sp, #-252]", "pop {{r10}}"),
)
SPILLS = {
    "x86_64": Spills(
        "%r11",
        ("movq {}, -512(%rsp)",),
        ("movq ({}), %r11", "movq %r11, -512(%rsp)", "movl $0, %r11d"),
    ),
    "aarch64": Spills(
        "x17", ("stur {}, [sp, #-256]",), ("ldr x17, [{}]", "stur x17, [sp, #-256]", "mov x17, #0")
    ),
    "arm": _ARM,
    "thumb": _ARM,
}


class Subject:
    def __init__(self, source, target, folder):
        self.target, self.unit = target, folder / "mutant.o"
        self.flags = *TARGETS[target].flags, *TARGETS[target].aes_flags
        self.code = Assembly(must_run(ONSOC_CC, *self.flags, "-O2", "-S", source, "-o", "-"))

    def assemble(self, *changes):
        command = CLANG, *self.flags, "-c", "-xassembler", "-", "-o", self.unit
        text = self.code.changed(*changes)
        done = subprocess.run(command, input=text, text=True, capture_output=True, check=False)
        return done.returncode == 0

    def verify(self, *changes):
        assert self.assemble(*changes)
        return verify(self.unit)

    def leaks(self, function, spill):
        return self.assemble(spill) and verify(self.unit)[function]["verdict"] == "leaks"

    def any_spill(self, function):
        """One that is caught while the records are whole."""
        span = self.code.functions[function]
        for start in span[len(span) // 2], span.start:
            lines = self.code.lines[start : span.stop]
            for mutant in with_a_spill(lines, DIALECTS[self.target]):
                at = next(n for n, line in enumerate(lines) if line != mutant[n])
                if self.leaks(function, spill := self.code.before(start + at, mutant[at])):
                    return spill
        raise AssertionError(f"no spill in {function} leaks")

    def spill_of(self, mark):
        spills = SPILLS[self.target]
        steps = spills.value if mark.words[1] == "secret" else spills.pointee
        return [step.format(mark.words[2]) for step in steps]

    def spill_for(self, record):
        """Where the record is that of a secret, a spill of that very secret."""
        if not record.text.startswith("mark secret"):
            return self.any_spill(record.function)
        spill = self.code.after(self.code.nop(record), *self.spill_of(record))
        assert self.leaks(record.function, spill)
        return spill


def assert_trusts(kind, function):
    assert f"\n| {kind} |" in (ROOT / "docs/threat-model.md").read_text()
    assert re.search(TRUSTED[kind], "\n".join(function["assumptions"]))


def check_records(subject):
    """Returns the kinds of trust that let a spill through."""
    exploited = set()
    for record in subject.code.records:
        spill = subject.spill_for(record)
        for mutation in subject.code.mutations(record, SPILLS[subject.target].spare):
            report = subject.verify(spill, mutation.change)
            about = f"{record.function}: '{record.text}' {mutation.what}"
            if report.status == 0:
                assert mutation.trusted, about
                assert_trusts(mutation.trusted, report[record.function])
                exploited.add(mutation.trusted)
            # A loss is noticed for what it is, spill or no spill.
            assert report.objections or mutation.what != "deleted", about
    return exploited


def check_declarations(subject):
    assert subject.assemble(subject.any_spill(subject.code.records[0].function))
    whole = subject.unit.read_bytes()
    start = whole.index(b"function 0 global")
    size = int.from_bytes(whole[start - 8 : start - 4], "little")
    for line in re.finditer(rb"[^\0]+", whole[start : start + size]):
        weaker = re.sub(rb"secret|output", b"public", line[0])
        for text in {bytes(len(line[0])), weaker} - {line[0]}:
            subject.unit.write_bytes(
                whole[: start + line.start()] + text + whole[start + line.end() :]
            )
            report = verify(subject.unit)
            assert report.status == 2
            assert "changed since the front end wrote them" in report.errors


@pytest.mark.parametrize(("example", "target"), EXAMPLES)
def test_the_examples_trust_no_record(example, target, tmp_path):
    subject = Subject(ROOT / f"examples/{example}.c", target, tmp_path)
    (function,) = subject.verify().functions
    assert function["verdict"] == "proved"
    assert not any("compiler" in each for each in function["assumptions"])
    assert subject.code.records
    assert check_records(subject) == set()
    check_declarations(subject)


@pytest.fixture(scope="module", params=TARGETS)
def marked(request, tmp_path_factory):
    return Subject(HERE / "marked.c", request.param, tmp_path_factory.mktemp("marked"))


def record_in(subject, function, text):
    records = (each for each in subject.code.records if each.function == function)
    return next(each for each in records if each.text.startswith(text))


def test_every_kind_of_record(marked):
    assert marked.verify().status == 0
    kinds = {record.words[0] for record in marked.code.records}
    assert kinds == {"function", "mark", "unmarked", "global", "allow"}
    assert check_records(marked) == {"Register", "Position"}
    check_declarations(marked)


def without(subject, record):
    """As if the compiler had never written the record, nor counted it."""
    own = record_in(subject, record.function, "function")
    recount = subject.code.reworded(own, 2, str(int(own.words[2]) - 1))
    return {**dict.fromkeys(record.lines, ""), **recount}


@pytest.mark.parametrize(
    ("function", "record", "secret"),
    [
        ("field", "mark", "'key'"),
        ("local", "mark", "'first' at marked.c:23"),
        ("local", "unmarked", "'derived' at marked.c:25"),
        ("inlines", "mark", "argument 1 of 'whiten'"),
    ],
)
def test_a_secret_that_the_compiler_forgets_is_missed(marked, function, record, secret):
    report = marked.verify(without(marked, record_in(marked, function, record)))
    assert report[function]["verdict"] != "proved"
    assert f"its source declares {secret} secret" in report.objections


@pytest.mark.parametrize("function", ["field", "check", "inlines"])
def test_a_function_that_the_compiler_forgets_is_missed(marked, function):
    records = (each for each in marked.code.records if each.function == function)
    report = marked.verify(*(dict.fromkeys(each.lines, "") for each in records))
    assert report[function]["verdict"] != "proved"
    assert "the compiler has left no record of it" in report.objections


def test_a_declassification_serves_only_its_own_function(marked):
    declassified = record_in(marked, "check", "mark public")
    assert "marked.c:32" in "\n".join(marked.verify()["check"]["assumptions"])
    mark = record_in(marked, "local", "mark")
    text = f'.ascii "mark public {mark.words[2]} {declassified.words[3]}"'
    objections = marked.verify({mark.lines[-2]: text}).objections
    assert re.search("its public mark at local.* stands for nothing", objections)


def test_a_spill_before_the_mark_is_trusted(marked):
    mark = record_in(marked, "local", "mark")
    label = marked.code.nop(mark) - 1
    report = marked.verify(marked.code.before(label, *marked.spill_of(mark)))
    assert report.status == 0
    assert_trusts("Position", report["local"])


def test_a_false_omission_is_trusted(marked):
    mark = record_in(marked, "local", "mark")
    omission = {mark.lines[-2]: f'.ascii "unmarked {mark.words[3]}"'}
    report = marked.verify(marked.spill_for(mark), omission)
    assert report.status == 0
    assert_trusts("Omission", report["local"])


def test_what_a_link_hides_is_trusted(tmp_path):
    source = (
        (HERE / "marked.c")
        .read_text()
        .replace("static inline", "[[gnu::used]] ONSOC_SECRET static")
    )
    library = tmp_path / "marked.so"
    flags = "-std=c23", "-O2", "-fPIC", "-shared", "-nostdlib", f"-fuse-ld={LLVM_BIN}/ld.lld"
    source += "word elsewhere(word value) { return value * value; }"
    must_run(ONSOC_CC, *flags, "-xc", "-", "-o", library, input=source)
    report = verify(library)
    assert_trusts("Convention", report["whiten"])
    assert_trusts("Address", report["globals"])
