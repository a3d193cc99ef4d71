"""Whether Jupyter and the browser wait for us: python benchmarks/responsiveness.py VAULT [MODEL]

Without a local MODEL it leaves out the measure under load.
"""

import shutil
import statistics
import sys
import threading
import time
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
from common import report, scripted_model, seconds, use_scratch_home
from lab import lab_on
from playwright.sync_api import Page, sync_playwright

from jupyter_mindlake import Vault
from jupyter_mindlake.assistant.chat import Chat, Turn
from jupyter_mindlake.assistant.chat_format import write_chat
from jupyter_mindlake.assistant.scope import Scope
from jupyter_mindlake.core.events import Answer, DoneEvent, TextEvent
from jupyter_mindlake.owner.address import Address
from tests.support.loopback import Response, chunk

REPLY = "The **churn** model reached 0.85.\n\n- one\n- two\n\n```python\nfit(x)\n```\n\n" * 3
IDLE_SECONDS = 30
WATCH_FRAMES = """() => {
  window.frames_ = [];
  let last = performance.now();
  const tick = now => { frames_.push(now - last); last = now; requestAnimationFrame(tick); };
  requestAnimationFrame(tick);
}"""


def percentile_95(values: list[float]) -> float:
    return statistics.quantiles(values, n=20)[-1]


def api_latency(address: Address, duration: float) -> float:
    url, times = f"{address.url}api/contents?content=0&token={address.token}", []
    end = time.monotonic() + duration
    while time.monotonic() < end:
        times.append(1000 * seconds(lambda: urllib.request.urlopen(url).read()))
        time.sleep(0.05)
    return percentile_95(times)


def under_load(vault: Vault, address: Address, model: str) -> None:
    report("Jupyter's API, idle, 95th percentile", f"{api_latency(address, 5):.1f} ms")
    finished = threading.Event()

    def keep_asking() -> None:
        while not finished.is_set():
            vault.ask("Explain gradient descent at length.", model=f"local:{model}")

    with ThreadPoolExecutor(2) as threads:
        work = [threads.submit(vault.index, meaning=True), threads.submit(keep_asking)]
        report("The same while indexing and generating", f"{api_latency(address, 40):.1f} ms")
        finished.set()
    for each in work:
        each.result()


def idle_cpu(address: Address) -> None:
    time.sleep(20)  # the index compacts once the vault is quiet, and start-up checks end
    server = psutil.Process(address.pid)
    groups = {"Jupyter's own process": [server], "our workers": server.children(recursive=True)}

    def used() -> dict[str, float]:
        return {name: sum(sum(p.cpu_times()[:2]) for p in each) for name, each in groups.items()}

    before = used()
    time.sleep(IDLE_SECONDS)
    for name, after in used().items():
        report(
            f"Idle with a tab open, {name}",
            f"{(after - before[name]) / IDLE_SECONDS:.2%} of a core",
        )


def add_chats(root: Path) -> None:
    """Two thousand short ones, and the newest with 200 messages."""
    turn = Turn("What did it reach?", [TextEvent(REPLY), DoneEvent(Answer(REPLY, [], {}, []))])
    (root / "Chats").mkdir(exist_ok=True)
    for number in range(2000):
        chat = Chat(str(number), Scope(), [turn] * (100 if number == 1999 else 4))
        (root / "Chats" / f"{number}.md").write_text(write_chat(chat, number))


def frames(page: Page, name: str) -> None:
    gaps = page.evaluate("frames_.splice(0)")
    report(name, f"95% of frames within {percentile_95(gaps):.0f} ms, worst {max(gaps):.0f} ms")


def slowly() -> Iterator[str]:
    for word in (REPLY * 5).split(" "):
        time.sleep(0.02)
        yield chunk({"content": f"{word} "})
    yield chunk({}, "stop")


def in_the_browser(page: Page) -> None:
    page.evaluate("sessionStorage.setItem('jupyter-mindlake:chat', '1999')")
    page.reload()
    page.locator(".ml-exchange").nth(99).wait_for()
    page.wait_for_timeout(3000)
    page.evaluate(WATCH_FRAMES)
    box = page.get_by_label("Message")
    box.press_sequentially("and what about the other model, the one from the spring", delay=50)
    frames(page, "Typing in a chat of 200 messages")
    box.press("Enter")
    page.locator(".ml-exchange").nth(100).get_by_text("Copy answer").wait_for()
    frames(page, "Streaming into it")

    page.get_by_label("Mindlake view").select_option("Actions")
    page.get_by_role("button", name="Vault table").click()
    page.locator(".ml-grid td").first.wait_for(timeout=120_000)
    page.locator(".ml-grid").hover()
    page.evaluate("frames_.splice(0)")
    for _ in range(100):
        page.mouse.wheel(0, 400)
    frames(page, f"Scrolling a table of {page.locator('.ml-toolbar [role=status]').inner_text()}")
    page.locator(".ml-grid").get_by_role("button", name="Language").click()
    page.get_by_label("Filter the table").press_sequentially("git commit", delay=80)
    frames(page, "Sorting and filtering it")


def main(source: Path, model: str) -> None:
    root = Path(shutil.copytree(source, use_scratch_home() / "vault")).resolve()
    add_chats(root)
    with scripted_model() as script, lab_on(root) as address, sync_playwright() as playwright:
        vault = Vault(root)
        for when in ("first", "again"):
            vault.call("setup")
            report(
                f"Listing 2,000 chats, {when}",
                f"{1000 * seconds(lambda: vault.call('chats')):.0f} ms",
            )
        if model:
            under_load(vault, address, model)
        vault.index()
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{address.url}lab?token={address.token}")
        page.get_by_label("Message").wait_for()
        idle_cpu(address)
        script.will(Response(slowly(), content_type="text/event-stream"))
        in_the_browser(page)
    shutil.rmtree(root.parent)


if __name__ == "__main__":
    main(Path(sys.argv[1]), "".join(sys.argv[2:]))
