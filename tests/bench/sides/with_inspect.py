"""The same work on Inspect. Its clock runs inside the solver, so set-up and logs are free."""

import json
import os
import time
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes
from inspect_ai.solver import solver
from inspect_ai.tool import tool
from inspect_ai.util import sandbox

MOCK = "mockllm/model"


@tool
def list_files():
    async def execute():
        """List the files in the workspace."""
        return "TASK.md\t1200"

    return execute


def _scripted(steps):
    outputs = [ModelOutput.for_tool_call(MOCK, "list_files", {}) for _ in range(steps - 1)]
    outputs.append(ModelOutput.from_content(MOCK, "done"))
    for output in outputs:
        output.usage = ModelUsage(input_tokens=100, output_tokens=10, total_tokens=110)
    return get_model(MOCK, custom_outputs=outputs, memoize=False)


def _evaluate(folder, work, model=MOCK, **options):
    """Gives the seconds that `work` took, and the log."""
    seconds = []

    @solver
    def timed():
        async def solve(state, generate):
            began = time.perf_counter()
            state = await work(state, generate)
            seconds.append(time.perf_counter() - began)
            return state

        return solve

    samples = [Sample(input="Do the work.", target="done")]
    task = inspect_ai.Task(samples, solver=timed(), scorer=includes(), **options)
    [log] = inspect_ai.eval(task, model=model, log_dir=folder, display="none")
    if log.status != "success":
        raise RuntimeError(log.error.message)
    return seconds[0], log


async def _use_tools(state, generate):
    state.tools = [list_files()]
    return await generate(state)


def step(folder, steps):
    seconds, log = _evaluate(folder, _use_tools, _scripted(steps))
    assert len(log.samples[0].messages) == 2 * steps
    return seconds


def write_log(folder, path, events):
    """Copies of one sample of about 100 events, to make up `events`. Gives how many there are."""
    log = read_eval_log(_evaluate(folder, _use_tools, _scripted(23))[1].location)
    [sample] = log.samples
    copies = range(1, round(events / len(sample.events)) + 1)
    log.samples = [sample.model_copy(update={"id": n, "uuid": f"sample{n}"}) for n in copies]
    log.eval.dataset.samples, log.eval.dataset.sample_ids = len(copies), list(copies)
    write_eval_log(log, path)
    return len(copies) * len(sample.events)


def command(folder, script, times):
    """The seconds for `times` commands in a container that is already up."""
    image = os.environ.get("FDELEDGER_BENCH_IMAGE") or os.environ["FDELEDGER_SANDBOX_IMAGE"]
    service = {"image": image, "x-local": True, "init": True, "network_mode": "none"}
    compose = Path(folder, "compose.yaml")
    compose.write_text(json.dumps({"services": {"default": {**service, "command": "sleep 600"}}}))

    async def work(state, generate):
        for _ in range(times):
            assert (await sandbox().exec(["sh", "-c", script])).success
        return state

    return _evaluate(folder, work, sandbox=("docker", str(compose)))[0]
