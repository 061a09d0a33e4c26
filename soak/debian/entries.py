"""An entry for each function of a library whose header names a parameter as a key."""

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tools.paths import CLANG, LLVM_BIN

INCLUDE = Path("/usr/include")
HEADERS = {
    "bearssl": ["bearssl/bearssl.h"],
    "mbedcrypto": ["mbedtls/[a-r]*.h"],
    "nettle": ["nettle/*.h"],
    "sodium": ["sodium.h"],
    "tomcrypt": ["tomcrypt.h"],
}
# These need another system, or declare macros that hide functions.
UNUSABLE = {"mbedtls/bn_mul.h", "mbedtls/compat-1.3.h", "mbedtls/pkcs11.h"}
KEY = re.compile(r"k|ks|sk|s?key|(secret|priv\w*)_?key|secret|seed|pwd|passw(or)?d")


def file_of(library: str) -> Path:
    return Path(f"/usr/lib/x86_64-linux-gnu/lib{library}.so").resolve()


def declarations(library: str) -> Iterator[Any]:
    headers = [each for pattern in HEADERS[library] for each in sorted(INCLUDE.glob(pattern))]
    names = (str(each.relative_to(INCLUDE)) for each in headers)
    source = "".join(f"#include <{name}>\n" for name in names if name not in UNUSABLE)
    command = [str(CLANG), "-fsyntax-only", "-w", "-Xclang", "-ast-dump=json", "-xc", "-"]
    tree = json.loads(subprocess.check_output(command, input=source, text=True))
    return (each for each in tree["inner"] if each["kind"] == "FunctionDecl")


def kind_of(parameter: Any) -> str:
    spelling = parameter["type"].get("desugaredQualType", parameter["type"]["qualType"])
    if "*" not in spelling:
        return "public"
    is_constant = spelling.startswith("const ") or "(*)" in spelling
    if KEY.fullmatch(parameter.get("name", "")):
        return "secret*" if is_constant else "secret-output*"
    return "public*" if is_constant else "output*"


def entries_of(library: str) -> list[str]:
    listing = [str(LLVM_BIN / "llvm-nm"), "-Dj", "--defined-only", str(file_of(library))]
    exported = set(re.findall(r"(?m)^\w+", subprocess.check_output(listing, text=True)))
    # A header may declare a function twice.
    entries = {}
    for function in declarations(library):
        kinds = [
            kind_of(each) for each in function.get("inner", []) if each["kind"] == "ParmVarDecl"
        ]
        if function["name"] in exported and any(kind.startswith("secret") for kind in kinds):
            entries[function["name"]] = f"{function['name']}({', '.join(kinds)})"
    return list(entries.values())
