"""The GitHub Action: actionlint reads it, and its own steps run here as a runner would run them."""

import json
import os
import re
import subprocess

import pytest
import yaml

from tools import manual
from tools.paths import CACHE, ROOT

ACTIONLINT = "github.com/rhysd/actionlint/cmd/actionlint@v1.7.7"  # Debian 12's Go builds it.
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
((WORKFLOW_PATH, WORKFLOW),) = manual.files(manual.page("docs/ci.md")).items()
*_, COMPILE_STEP, ACTION_STEP = yaml.safe_load(WORKFLOW)["jobs"]["verify"]["steps"]


@pytest.fixture
def actionlint(tmp_path):
    """Returns its complaints about a workflow, in a repository with onsoc as a submodule."""
    folder = CACHE / ACTIONLINT.split("/")[-1]
    if not (folder / "actionlint").exists():
        subprocess.run(
            ["go", "install", ACTIONLINT], env=os.environ | {"GOBIN": folder}, check=True
        )
    for name in ".git", ".github/workflows", "third_party":
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "third_party/onsoc").symlink_to(ROOT)

    def check(workflow):
        (tmp_path / WORKFLOW_PATH).write_text(workflow)
        done = subprocess.run([folder / "actionlint"], cwd=tmp_path, capture_output=True, text=True)
        assert bool(done.returncode) == bool(done.stdout), done.stderr
        return done.stdout

    return check


def test_actionlint_accepts_the_example_and_the_action_s_interface(actionlint):
    assert actionlint(WORKFLOW) == ""
    assert '"entires" is not defined' in actionlint(WORKFLOW.replace("entries:", "entires:"))


def test_actionlint_accepts_the_action_s_steps(actionlint):
    """It reads steps only in workflows, so they are given to it as one."""
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    outputs = {name: output["value"] for name, output in ACTION["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": ACTION["runs"]["steps"]}
    workflow = yaml.dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}})
    assert actionlint(workflow) == ""
    assert '"fnid" is not defined' in actionlint(workflow.replace("steps.find", "steps.fnid"))


def run_step(user, identifier, given, before=""):
    """Returns the exit status, the log and the outputs."""
    inputs = {name: spec.get("default") for name, spec in ACTION["inputs"].items()} | given
    (step,) = (step for step in ACTION["runs"]["steps"] if step.get("id") == identifier)
    script = "export GITHUB_ACTION_PATH=action GITHUB_OUTPUT=$PWD/outputs GITHUB_PATH=$PWD/path\n"
    for variable, expression in step.get("env", {}).items():
        user.writes({variable: inputs[re.fullmatch(r"\${{ inputs\.(\S+) }}", expression)[1]]})
        script += f'export {variable}="$(cat {variable})"\n'
    done = user.shell(f"{script}: > outputs\n{before}\n{step['run']}")
    outputs = dict(line.split("=", 1) for line in user.runs("cat outputs").splitlines())
    return done.returncode, done.stdout, outputs


@pytest.fixture
def job(user, sources):
    """A job that has compiled the tutorial's routine, as it was at first and as it ends."""
    copy = ["cp", "-r", "--parents", "CMakeLists.txt", "abi", "cmake", "verifier", "packaging"]
    (user.folder / "action").mkdir()
    subprocess.run([*copy, user.folder / "action"], cwd=ROOT, check=True)
    first = manual.files(manual.page("docs/tutorial.md", "The routine"))
    user.writes(first | {"mended.c": sources["siphash.c"]})
    user.runs(f"{COMPILE_STEP['run']}; mkdir -p 'a b/c'; onsoc-cc -c mended.c -o 'a b/c/d.o'")
    return user


@pytest.mark.parametrize(
    ("inputs", "status", "verdict", "rules"),
    [
        (ACTION_STEP["with"], 1, "leaks", {"branch"}),
        ({"files": " a b/**/*.o \r\n\n"}, 0, "proved", set()),
        ({"files": "a b/c/d.o", "options": "--effort=1\n--strict\n"}, 3, "unknown", {"unknown"}),
    ],
)
def test_the_verdict_decides_the_step(job, inputs, status, verdict, rules):
    actual, log, outputs = run_step(job, "verify", inputs)
    assert (actual, outputs) == (status, {"verdict": verdict})
    assert f"siphash_check: {verdict}" in log
    results = json.loads(job.runs("cat onsoc.sarif"))["runs"][0]["results"]
    assert {result["ruleId"] for result in results if "suppressions" not in result} == rules


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"files": "a b/c/d.o\nmissing.o"}, "no file matches missing.o"),
        ({"files": ""}, "no input files"),
        ({"files": "siphash.o"}, "nothing to check"),
        ({"files": "a b/c/d.o", "policy": "no policy"}, "no policy"),
    ],
)
def test_a_wrong_call_fails_and_uploads_nothing(job, inputs, message):
    status, log, outputs = run_step(job, "verify", inputs)
    assert (status, outputs) == (2, {})
    assert message in log
    job.fails("test -e onsoc.sarif")


def test_a_verifier_is_built_only_if_there_is_none_and_is_cached_by_its_source(job):
    def outputs(path):
        status, log, found = run_step(job, "find", {}, f"export RUNNER_TEMP=/temp PATH={path}")
        assert status == 0, log
        return found

    assert outputs('"$PATH"') == {}
    # This machine's programs, less any onsoc.
    job.runs(
        "mkdir bin; ln -s /usr/bin/{bash,dirname,find,realpath,sha256sum,sort,uname,xargs} bin"
    )
    first = outputs('"$PWD/bin"')
    assert job.runs("cat path") == f"{first['prefix']}/bin\n"
    assert outputs('"$PWD/bin"') == first
    (job.folder / "action/verifier/Main.cpp").write_text("changed")
    assert outputs('"$PWD/bin"')["key"] != first["key"]


def test_the_action_installs_what_the_manual_says_that_the_verifier_needs():
    listed = re.search(r"packages:\n`(.*)`", manual.page("docs/install.md", "The verifier alone"))
    assert f" {listed[1]};" in (ROOT / "packaging/github/get-verifier").read_text()
