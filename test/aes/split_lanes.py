"""Runs a wide back end's IR on AES-NI, with each wide intrinsic done a lane at a time.

Few machines have AVX-512, and QEMU does not. This tests all that the generator decides for it,
though not LLVM's choice of instructions.
"""

import re
import subprocess
from pathlib import Path

from tools.paths import BUILD, CLANG

# The other intrinsics only lose the width from their names.
_NARROW = {
    "avx2.pshuf.b": "ssse3.pshuf.b.128",
    "avx512.pmulhu.w.512": "sse2.pmulhu.w",
    "avx512.pshuf.b.512": "ssse3.pshuf.b.128",
}
_CALL = re.compile(
    r"(?P<result>%\d+) = call <(?P<count>\d+) x i(?P<bits>\d+)> @llvm\.x86\.(?P<name>[\w.]+)"
    r"\(<[^>]+> (?P<a>%\d+), <[^>]+> (?P<b>%\d+)(?P<immediate>, i8 \d+)?\)"
)


def _split(call: re.Match[str]) -> str:
    bits, result = int(call["bits"]), call["result"]
    lanes = int(call["count"]) * bits // 128
    if lanes == 1:
        return call[0]
    wide, narrow = f"<{call['count']} x i{bits}>", f"<{128 // bits} x i{bits}>"
    intrinsic = _NARROW.get(call["name"]) or re.sub(r"\.(256|512)$", "", call["name"])
    lines, whole = [], "poison"
    for lane in range(lanes):
        name, at = f"%lane{lane}.{result[1:]}", f"i64 {lane * 128 // bits}"
        arguments = f"{narrow} {name}.a, {narrow} {name}.b{call['immediate'] or ''}"
        joined = result if lane == lanes - 1 else f"{name}.all"
        lines += [
            f"{name}.a = call {narrow} @llvm.vector.extract({wide} {call['a']}, {at})",
            f"{name}.b = call {narrow} @llvm.vector.extract({wide} {call['b']}, {at})",
            f"{name} = call {narrow} @llvm.x86.{intrinsic}({arguments})",
            f"{joined} = call {wide} @llvm.vector.insert({wide} {whole}, {narrow} {name}, {at})",
        ]
        whole = joined
    return "\n".join(lines)


def compile_for_aesni(backend: str, directory: Path) -> Path:
    """Returns an unconfined object with the back end's symbols."""
    ir = (BUILD / f"runtime/aes_onsoc/x86_64/{backend}.ll").read_text()
    ir = _CALL.sub(_split, ir)
    ir = re.sub(r'"target-features"="[^"]*"', '"target-features"="+aes,+pclmul,+ssse3"', ir)
    ir = re.sub(r'call (<.*?>) asm sideeffect "", "=v,0"\((.*)\)', r"bitcast \2 to \1", ir)
    ir = re.sub(r"call i32 @onsoc\.declassify\.i32\((.*)\)", r"bitcast \1 to i32", ir)
    output = directory / f"{backend}.o"
    command = [str(CLANG), "-O1", "-fPIC", "-c", "-xir", "-", "-o", str(output)]
    subprocess.run([*command, "-Wno-override-module"], input=ir, text=True, check=True)
    return output
