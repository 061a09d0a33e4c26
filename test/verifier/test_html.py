"""The HTML report, as Chromium shows it."""

import fcntl
import itertools
import json
import os
import subprocess

import pytest

MARKUP = "<img src=x onerror=document.title=1></table><script>document.title=2</script>&lt;'"


class Browser:
    """Speaks the DevTools protocol, over the descriptors 3 and 4."""

    def __init__(self, commands, answers):
        self._commands, self._answers, self._numbers = commands, answers, itertools.count()
        self._unread, self._session, self.events = b"", {}, []
        page = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **page, flatten=True)
        for domain in "Page", "Network":
            self.call(f"{domain}.enable")

    def _receive(self):
        while b"\0" not in self._unread:
            chunk = os.read(self._answers, 1 << 16)
            assert chunk, "Chromium has stopped"
            self._unread += chunk
        message, self._unread = self._unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **parameters):
        request = {"id": next(self._numbers), "method": method, "params": parameters}
        os.write(self._commands, json.dumps(request | self._session).encode() + b"\0")
        while (answer := self._receive()).get("id") != request["id"]:
            pass
        return answer["result"]

    def open(self, file):
        self.events.clear()
        self.call("Page.navigate", url=file.as_uri())
        while not any(each.get("method") == "Page.loadEventFired" for each in self.events):
            self._receive()

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def requests(self):
        sent = (e for e in self.events if e.get("method") == "Network.requestWillBeSent")
        return [each["params"]["request"]["url"] for each in sent]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    (their_commands, commands), (answers, their_answers) = os.pipe(), os.pipe()

    def as_3_and_4():
        copies = [fcntl.fcntl(each, fcntl.F_DUPFD, 10) for each in (their_commands, their_answers)]
        for number, copy in enumerate(copies, 3):
            os.dup2(copy, number)

    command = ["chromium-headless-shell", "--no-sandbox", "--remote-debugging-pipe"]
    command += ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-gpu", "--no-zygote"]
    command += [f"--user-data-dir={tmp_path_factory.mktemp('profile')}"]
    with subprocess.Popen(command, close_fds=False, preexec_fn=as_3_and_4) as process:
        os.close(their_answers)
        try:
            yield Browser(commands, answers)
        finally:
            process.kill()


@pytest.fixture
def show(browser, verify, tmp_path):
    def show(*arguments, edit=str):
        done = verify("--format=html", *arguments)
        assert done.returncode == 1, done.stderr
        (page := tmp_path / "report.html").write_text(edit(done.stdout))
        browser.open(page)
        return page

    return show


def test_a_finding_leads_to_its_instruction(show, browser, assemble):
    source = "clean: inc %edi; xor %edi, %edi; ret\nf: mov (%rdi), %rax\n"
    source += ".rept 2000; nop; .endr\nmov %rax, (%rsi); xor %eax, %eax; ret"
    page = show("--entry=clean(secret)", "--entry=f(secret*, public*)", assemble(source))
    assert browser.requests() == [page.as_uri()]
    assert browser.evaluate("document.body.innerText").split()[:12] == [
        *["2", "functions:", "1", "proved,", "1", "leaking,", "0", "unknown"],
        *("Verdict", "Function", "Instructions,", "by"),
    ]
    assert "from memory behind argument 1" in browser.evaluate("f1.innerText")

    assert not browser.evaluate("document.querySelector('.broken').checkVisibility()")
    browser.evaluate("document.querySelector('#f1 summary a').click()")
    assert browser.evaluate("document.querySelector(':target').checkVisibility()")
    row = browser.evaluate("document.querySelector(':target').innerText")
    assert row.split("\t")[1:] == ["movq %rax, (%rsi)", "rax", "store"]
    dangling = "[...document.links].filter(a => !document.querySelector(a.hash)).length"
    assert browser.evaluate(dangling) == 0


def test_text_from_the_binary_stays_text(show, browser, assemble):
    source = f'.file 1 "{MARKUP}"\n"{MARKUP}": .loc 1 1\npush %rdi; call "x{MARKUP}"; ud2'
    arguments = f"--entry={MARKUP}(secret) as {MARKUP}", assemble(source, "<b>.o")
    injected = "document.querySelectorAll('img, script, b').length"
    show(*arguments)
    assert (browser.evaluate(injected), browser.evaluate("document.title")) == (0, "onsoc-verify")
    assert browser.evaluate("document.body.innerText").count(MARKUP) >= 8

    # The control. Even then, the page's policy lets nothing run.
    show(*arguments, edit=lambda page: page.replace("&lt;", "<").replace("&gt;", ">"))
    assert browser.evaluate(injected) and browser.evaluate("document.title") == "onsoc-verify"
