"""The key is followed into other files, and through pointers."""

import subprocess

import pytest

from tools.paths import LLVM_BIN
from tools.targets import TARGETS

ENTRY = "--entry=f(secret*, public*, public)"
# Each is held to `store` alone, so that C will do.
ONLY_STORES = "--allow=residue,call"
CALLER = "void g(long *, long *); void f(long *key, long *out) { g(key, out); out[1] = 0; }"
LEAKS = "void g(long *key, long *out) { *out = *key; }"
KEEPS = "void g(volatile long *key, long *out) { *key; }"
PAIR = """
static void keeps(volatile long *key, long *out) { *key; }
static void other(volatile long *key, long *out) { %s; }
typedef void (*handler)(volatile long *, long *);
"""
BODIES = [("*out = *key", "leaks"), ("*key; *out = 1", "proved")]


@pytest.fixture
def verdict(audit):
    def verdict(*arguments):
        (function,) = audit(ONLY_STORES, ENTRY, *arguments)
        return function["verdict"]

    return verdict


@pytest.mark.parametrize("form", ["-c", "-shared"])
@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
def test_files_see_each_other(target, form, compile_c, verdict, audit):
    caller, leaks, keeps = (
        compile_c(source, name, form, *target.flags)
        for name, source in {"caller": CALLER, "leaks": LEAKS, "keeps": KEEPS}.items()
    )
    assert verdict(caller) == "unknown"
    assert verdict(caller, keeps) == "proved"
    # Which of two definitions is linked is not known.
    assert verdict(keeps, caller, leaks) == verdict(leaks, keeps, caller) == "leaks"
    (finding,) = audit(ONLY_STORES, ENTRY, caller, leaks)[0]["findings"]
    assert (finding["file"], finding["function"]) == (str(leaks), "g")
    assert finding["callers"][0]["file"] == str(caller)
    assert form == "-c" or finding["callers"][0]["instruction"].endswith("<g@plt>")


def test_members_of_an_archive(compile_c, verdict, tmp_path):
    members = compile_c(CALLER, "a.o", "-c"), compile_c(LEAKS, "b.o", "-c")
    subprocess.run([LLVM_BIN / "llvm-ar", "rc", tmp_path / "lib.a", *members], check=True)
    assert verdict(tmp_path / "lib.a") == "leaks"


def test_another_target_or_a_static_function_is_no_definition(compile_c, verdict):
    foreign = compile_c(KEEPS, "b.o", "-c", *TARGETS["aarch64"].flags)
    local = compile_c(f"__attribute__((used)) static {KEEPS}", "c.o", "-c")
    assert verdict(compile_c(CALLER, "a.o", "-c"), foreign, local) == "unknown"


def test_a_weak_definition_may_still_be_replaced(compile_c, verdict):
    weak = compile_c(f"__attribute__((weak)) {KEEPS}", "b.o", "-c")
    assert verdict(compile_c(CALLER, "a.o", "-c"), weak) == "unknown"


def test_a_namesake_of_a_library_function_is_followed(compile_c, verdict):
    caller, callee = (each.replace("g(", "free(") for each in (CALLER, LEAKS))
    flags = "-c", "-ffreestanding"
    assert verdict(compile_c(caller, "a.o", *flags), compile_c(callee, "b.o", *flags)) == "leaks"


@pytest.mark.parametrize(("body", "wanted"), BODIES)
@pytest.mark.parametrize("code", ["-fPIC", "-fno-pic"])
@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
def test_a_table_in_another_file(target, code, body, wanted, compile_c, verdict):
    user = """extern void (*const table[])(long *, long *);
        void f(long *key, long *out, long i) { table[1 + (i & 1)](key, out); out[1] = 0; }"""
    owner = PAIR % body + "const handler table[] = {0, keeps, other};"
    units = (compile_c(text, f"{len(text)}.o", "-c", code, *target.flags) for text in (user, owner))
    assert verdict(*units) == wanted


def test_a_variable_that_another_file_declares_secret(compile_c, assemble, audit):
    owner = assemble(""".data; .globl master; master: .quad 0; .size master, 8
        .section .onsoc.annotations; .ascii "onso"; .long 1; .quad master
        .asciz "global master 8 secret*" """)
    reader = compile_c("extern long master; void f(long *out) { *out = master; }", "r.o", "-c")
    (finding,) = audit("--allow=residue", "--entry=f(public*)", reader, owner)[0]["findings"]
    assert finding["origin"] == "the variable 'master'"


@pytest.mark.parametrize("form", ["-c", "-shared"])
@pytest.mark.parametrize(("body", "wanted"), BODIES)
def test_a_table_at_any_index(body, wanted, form, compile_c, verdict):
    source = f"""{PAIR % body} static const handler table[] = {{keeps, keeps, other}};
        void f(long *key, long *out, long i) {{ table[i](key, out); out[1] = 0; }}"""
    binary = compile_c(source, "a", form)
    assert verdict("--closed-world", binary) == wanted
    # Once linked, nothing shows which table a folded index belongs to.
    is_guess = form == "-shared" and wanted == "proved"
    assert verdict(binary) == ("unknown" if is_guess else wanted)


def test_an_index_that_is_folded_onto_another_table(assemble, verdict):
    unit = assemble("""
        .globl f
        f: lea first(%rip), %rax; jmp *(%rax, %rdx, 8)
        keeps: mov (%rdi), %rax; ret
        leaks: mov (%rdi), %rax; mov %rax, (%rsi); ret
        .section .data.rel.ro, "aw"; .balign 8
        first: .quad keeps, keeps; .size first, 16
        second: .quad leaks; .size second, 8""")
    assert verdict(unit) != "proved"


@pytest.mark.parametrize(("body", "wanted"), BODIES)
@pytest.mark.parametrize("target", ["x86_64", "aarch64"])
def test_a_pointer_variable_in_a_closed_world(target, body, wanted, compile_c, verdict):
    def library(first, stored):
        source = f"""{PAIR % body} static volatile handler chosen = {first};
            void start(int fast, handler given) {{ if (fast) chosen = {stored}; }}
            void f(long *key, long *out) {{ chosen(key, out); out[1] = 0; }}"""
        return compile_c(source, "a.so", "-shared", "-s", *TARGETS[target].flags)

    assert verdict(library("keeps", "other")) == "unknown"
    for first, stored in ("keeps", "other"), ("other", "keeps"), ("0", "other"):
        assert verdict("--closed-world", library(first, stored)) == wanted
    assert verdict("--closed-world=initialised", library("other", "keeps")) == "proved"
    assert verdict("--closed-world", library("keeps", "given")) == "unknown"


def test_pointer_variables_that_are_set_together(compile_c, verdict):
    source = f"""{PAIR % BODIES[0][0]}
        typedef long two __attribute__((vector_size(16)));
        static volatile union {{ handler each[2]; two both; }} chosen = {{{{keeps, keeps}}}};
        void start(void) {{ chosen.both = (two){{(long)keeps, (long)other}}; }}
        void f(long *key, long *out) {{ chosen.each[1](key, out); out[1] = 0; }}"""
    assert verdict("--closed-world", compile_c(source, "a.so", "-shared")) == "leaks"


def test_an_exported_pointer_variable_stays_open(compile_c, verdict):
    source = f"""{PAIR % ""} handler chosen = keeps;
        void f(long *key, long *out) {{ chosen(key, out); out[1] = 0; }}"""
    assert verdict("--closed-world", compile_c(source, "a.so", "-shared")) == "unknown"


def test_an_opaque_function_is_an_import(compile_c, verdict):
    files = compile_c(CALLER, "a.o", "-c"), compile_c(KEEPS, "b.o", "-c")
    assert verdict("--opaque=[g]*", *files) == "unknown"


def test_needed_libraries(compile_c, verdict, verify, tmp_path):
    root, name = tmp_path / "root", "-Wl,-soname,libg.so.1"
    inner = compile_c(
        LEAKS.replace("g(", "h("), "root/opt/libh.so", "-shared", "-Wl,-soname,libh.so"
    )
    forwards = "void h(long *, long *); void g(long *key, long *out) { h(key, out); }"
    middle = compile_c(forwards, "root/store/libg", "-shared", name, inner, "-Wl,-rpath,/opt")
    program = compile_c(CALLER, "program", "-no-pie", "-Wl,-ef", middle)
    done = verify(ENTRY, "--sysroot", root, program)
    assert done.returncode == 2 and "needs libg.so.1, which is not under" in done.stderr

    # A library for another target is passed over, and an absolute link stays in the root.
    compile_c(KEEPS, "root/lib/libg.so.1", "-shared", name, *TARGETS["aarch64"].flags)
    (root / "usr/lib").mkdir(parents=True)
    (root / "usr/lib/libg.so.1").symlink_to("/store/libg")
    assert verdict("--sysroot", root, program) == "leaks"
    assert verdict(program) == "unknown"


KERNEL = """
    .globl g, start_kernel, __x86_return_thunk
    start_kernel: ret
    __x86_return_thunk: ud2
    g: 1: .byte 0x66, 0x90
       mov (%rdi), %rax; xor %eax, %eax
       jmp __x86_return_thunk
    2: mov (%rdi), %rax; mov %rax, (%rsi); jmp __x86_return_thunk
    .section .init.text, "ax"; ret
    .section __ksymtab, "a"; .long 0
    .section .rodata
    __start___jump_table:
    .rept BRANCHES; .long 1b - ., 2b - .; .quad 0; .endr
    __stop___jump_table:
    .byte 0"""
MODULE = """.globl f; f: call g; ret
    .section .gnu.linkonce.this_module, "aw"; .byte 0"""


@pytest.mark.parametrize(("branches", "wanted"), [("1", "leaks"), ("0", "proved")])
def test_a_module_and_its_kernel(branches, wanted, assemble, link, verdict, audit):
    unit = assemble(KERNEL.replace("BRANCHES", branches), "vmlinux.o")
    kernel = link(unit, "--image-base=0xffffffff81000000")
    assert verdict("--allow=interrupts", assemble(MODULE, "a.ko"), kernel) == wanted

    # Without its symbols, its static branches cannot be found.
    subprocess.run([LLVM_BIN / "llvm-strip", kernel], check=True)
    text = subprocess.check_output([LLVM_BIN / "llvm-objdump", "-d", "-j.text", kernel], text=True)
    start = next(line for line in text.splitlines() if "66 90" in line).split(":")[0]
    (function,) = audit("--allow=interrupts", f"--entry=0x{start}(secret*, public*)", kernel)
    assert "how this kernel patches itself" in function["unknown"][0]["reason"]
