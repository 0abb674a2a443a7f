"""The language server's latency, idle time and memory: python -m tests.bench.editor"""

import asyncio
import os
import statistics
import time

import psutil

from tests.bench.timing import (
    FLOOR_COMMAND,
    BenchmarkCase,
    isolated_directory,
    measure_interleaved,
    print_target,
)
from tests.support.editor import start_editor, wait_until_async
from tests.support.model import FakeModel, build_raw_finding
from tests.support.repo import Repo
from tests.support.tokens import generate_github_token


def generate_function(number):
    steps = "".join(f"    total += os.sep.count(values[{step}]) * {number}\n" for step in range(5))
    return f"def work_{number}(values):\n    total = 0\n{steps}    return total\n\n\n"


def compute_p95(samples):
    return statistics.quantiles(samples, n=20)[-1]


async def measure_seconds(awaitable):
    started = time.perf_counter()
    await awaitable
    return time.perf_counter() - started


def get_rss_megabytes(process):
    return sum(member.memory_info().rss for member in (process, *process.children(True))) / 2**20


async def measure_server(repo, model, floor):
    file = repo.root / "big.py"
    text = repo.read("big.py") + f'TOKEN = "{generate_github_token()}"\n'
    text = text.replace("def work_150(values):\n    total = 0", "def work_150(values):\n    total = None")
    model.findings = [build_raw_finding("big.py", "total = None")]
    async with start_editor(repo.root) as editor:
        server = psutil.Process(editor.client._server.pid)
        await editor.open_file(file)
        await editor.set_text(file, text)
        editor.save_file(file)
        line = (await editor.wait_for_diagnostics(file, 2))[0].range.start.line

        def edit_file(number):
            return editor.set_text(file, text.replace("values[0]) * 7\n", f"values[0]) * {number}\n"))

        edit_seconds = [await measure_seconds(edit_file(number)) for number in range(200)]
        print_target(
            f"edit to diagnostics, p95 {compute_p95(edit_seconds) * 1000:.1f} ms, / floor",
            compute_p95(edit_seconds) / floor,
            1,
        )

        model.script["findings"] = model.wait_for_release
        model.request_received.clear()
        editor.save_file(file)
        await wait_until_async(model.request_received.is_set)
        action_seconds = [await measure_seconds(editor.get_code_actions(file, line)) for _ in range(200)]
        print_target(
            f"code action in a request, p95 {compute_p95(action_seconds) * 1000:.1f} ms, / floor",
            compute_p95(action_seconds) / floor,
            0.3,
        )
        print_target("server and review process, with the SDK", get_rss_megabytes(server), 250, " MB")
        model.released.set()
        await editor.wait_for_reviews(2)

        await asyncio.sleep(2)
        cpu_seconds_before = sum(server.cpu_times()[:4])
        await asyncio.sleep(20)
        print_target("idle CPU", (sum(server.cpu_times()[:4]) - cpu_seconds_before) / 20 * 100, 0.5, "%")

        sizes = []
        for number in range(2001):
            await edit_file(number)
            if number % 250 == 0:
                sizes.append(f"{get_rss_megabytes(server):.1f}")
        print(f"memory every 250 of 2,000 edits: {', '.join(sizes)} MB")


def main():
    with isolated_directory() as directory:
        model = FakeModel()
        os.environ.update(model.environment)
        repo = Repo.create(directory / "repo")
        repo.write(
            {
                f"pkg{number // 50}/m{number}.py": "import os\n\n\n" + generate_function(number)
                for number in range(1999)
            }
        )
        repo.write({"big.py": "import os\n\n\n" + "".join(map(generate_function, range(300)))})
        repo.run_git("add", "--all")
        repo.commit()
        repo.run_git("config", "forereview.consent", "true")
        floor = measure_interleaved({"floor": BenchmarkCase(FLOOR_COMMAND)}, 15)["floor"]
        print(f"start-up floor: {floor}")
        asyncio.run(measure_server(repo, model, floor.seconds))


if __name__ == "__main__":
    main()
