"""Holds onsoc-verify to the verdicts that an assembly file states for its functions.

    // NAME(KIND, ...) [-> KIND] => VERDICT [RULE...] ["PART OF A REASON FOR UNKNOWN"]

starts a function. It must break exactly those rules, in each form of the file that is asked for.
The verdict `unused` is `unknown` for one reason only: the code touches no secret.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

CASE = re.compile(r'^// ((\w+)\(.*) => (\w+)([a-z ]*)(?:"(.*)")?$', re.MULTILINE)
LINK_FLAGS = {
    "static": ["-static", "-e0"],
    "pie": ["-pie", "-e0"],
    "shared": ["-shared", "-znow"],
    "lazy": ["-shared", "-zlazy"],
}


def build(source: str, target_flags: list[str], form: str, stem: str) -> str:
    labelled = CASE.sub(r".text; .p2align 2; .globl \2; .type \2, %function; \2:", source)
    flags = [*target_flags, f"-I{Path(__file__).parent}", "-w", "-xassembler-with-cpp"]
    assemble = ["clang", *flags, "-c", "-", "-o", f"{stem}.o"]
    subprocess.run(assemble, input=labelled, text=True, check=True)
    if form == "object":
        return f"{stem}.o"
    subprocess.run(["ld.lld", *LINK_FLAGS[form], f"{stem}.o", "-o", f"{stem}.{form}"], check=True)
    return f"{stem}.{form}"


def count_failures(source: str, binary: str, options: list[str]) -> int:
    cases = CASE.findall(source)
    entries = [f"--entry={entry}" for entry, *_ in cases]
    command = ["onsoc-verify", "--format=json", *options, *entries, binary]
    reports = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)["functions"]
    failures = 0
    for (_, name, verdict, rules, reason), report in zip(cases, reports, strict=True):
        broken = {finding["rule"] for finding in report["findings"]}
        reasons = [gap["reason"] for gap in report["unknown"]]
        if verdict == "unused":
            verdict, explained = "unknown", all("the entry" in text for text in reasons)
        else:
            explained = any(reason in text for text in reasons) if reason else not reasons
        if (report["verdict"], broken) != (verdict, set(rules.split())) or not explained:
            print(f"{binary}: {name}: {report['verdict']} {sorted(broken)} {reasons}")
            failures += 1
    return failures


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("stem", help="where to put what is built")
    parser.add_argument("forms", help=f"some of object,{','.join(LINK_FLAGS)}")
    parser.add_argument("--verify", action="append", default=[], help="an option to pass on")
    arguments, target_flags = parser.parse_known_args()
    source = arguments.source.read_text()
    if source.count("=>") != len(CASE.findall(source)):
        sys.exit("a line with '=>' is not a case")
    return any(
        count_failures(source, build(source, target_flags, form, arguments.stem), arguments.verify)
        for form in arguments.forms.split(",")
    )


if __name__ == "__main__":
    sys.exit(main())
