"""What a newcomer does with the README and the manual, and without the checkout."""

import re

import pytest
from user import User

from tools import manual
from tools.paths import ROOT

WORKS = "genuine: 1\nforged: 0\n"


@pytest.mark.parametrize(("system", "program"), [("CMake", "build/check"), ("Make", "check")])
@pytest.mark.parametrize("installation", ["prefix", "packages/usr"])
def test_a_project_is_confined_and_verified(
    from_clone, scratch, sources, installation, system, program
):
    user = User(from_clone / installation, scratch)
    assert user.runs("id -u") != "0\n"
    user.writes(sources)
    user.follows(manual.page("docs/build-systems.md", system))
    assert user.runs(f"./{program}") == WORKS


@pytest.mark.parametrize(("system", "program"), [("Meson", "out/check"), ("Autoconf", "check")])
def test_other_build_systems(user, sources, system, program):
    user.writes(sources)
    user.follows(manual.page("docs/build-systems.md", system))
    assert user.runs(f"./{program}") == WORKS


def test_calls_across_files(user):
    user.follows(manual.page("docs/build-systems.md", "Calls across files"))


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_the_commands_do_what_the_page_shows(user, page):
    # test/libraries follows the tutorial's last section, which needs a download.
    user.follows(manual.page(page).split("\n## A whole library\n")[0])


def test_the_readme_installs_as_the_tested_page_does():
    (tested,) = manual.blocks(manual.page("docs/install.md", "Into a prefix"), "sh")
    assert manual.blocks(manual.page("README.md"), "sh") == [tested]


@pytest.mark.parametrize("shown", ["$ echo leaks\nproved\n", "$ false\n"])
def test_a_page_that_is_wrong_is_noticed(user, shown):
    with pytest.raises(AssertionError, match=r"does not print|fails"):
        user.follows(f"```console\n{shown}```\n")


def test_the_verifier_builds_alone(from_clone, scratch):
    inputs = (from_clone / "verifier.inputs").read_text()
    assert "include/llvm/" in inputs
    assert not re.findall(r"include/(?:clang|mlir)\b|libclang-cpp|libMLIR|tblgen", inputs)

    user = User(from_clone / "verifier", scratch)
    assert user.runs('ls "$PREFIX/bin"') == "onsoc-verify\n"
    (before_annotations, *_) = manual.page("docs/tutorial.md").split("\n## 2.")
    user.follows(before_annotations)
    user.writes({"CMakeLists.txt": "project(x NONE)\nfind_package(onsoc REQUIRED compiler)"})
    assert "no component 'compiler'" in " ".join(user.fails("cmake -B build").split())


def test_every_link_in_the_manual_leads_somewhere():
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md")]:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
                assert anchor in anchors, f"{page.name}: {path}#{anchor}"
