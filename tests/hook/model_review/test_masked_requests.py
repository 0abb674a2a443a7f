"""No credential and no random literal is in any part of a request."""

import json
import os
import shutil
from contextlib import closing

from forereview.core.scope import Scope
from forereview.engine.dry_run import plan_review
from forereview.engine.request import prepare_request
from forereview.git.repository import find_repository
from forereview_cache.store import open_result_cache
from tests.hook.model_review.test_tools import build_call_response
from tests.hook.secret_scan.credential_forms import FORMS
from tests.support.model import build_message_response, build_raw_finding
from tests.support.tokens import generate_random_value

# The hashes that release 0.1.0 recorded for BASELINE_FILES, when it masked nothing in them.
RELEASED_BASELINE = {
    "version": 1,
    "id": "1",
    "action": "baseline",
    "path": "a.py",
    "units": ["fa240f2133335af3"],
}
BASELINE_FILES = {"a.py": f'def f(check):\n    return check("{generate_random_value()}")\n'}


def test_no_credential_form_reaches_a_request(repo, model):
    """Each form is alone in its change, so that another one's value cannot help to mask it."""
    leaked_names, sent_count = [], 0
    for form in FORMS:
        repo.run_git("read-tree", "--empty")
        repo.stage({form.path: form.text})
        requests = plan_review(
            prepare_request(find_repository(repo.root, os.environ), Scope(), {}, "hook", os.environ)
        ).requests
        sent_count += bool(requests)
        if any(line in request.user for request in requests for line in form.value.split("\n") if line):
            leaked_names.append(form.name)
    assert leaked_names == []
    assert sent_count > len(FORMS) // 2


def test_context_guidance_and_reads_are_masked(repo, model):
    values = [generate_random_value(seed) for seed in range(4)]
    repo.commit(
        {
            "db.py": f'def get_login():\n    return ("app", "{values[0]}")\n',
            "AGENTS.md": f"Staging accepts {values[1]} as its login.\n",
            "other.py": f'PAIR = ["{values[2]}"]\n',
        }
    )
    repo.stage({"app.py": f'from db import get_login\n\nprint(get_login(), "{values[3]}")\n'})
    responses = iter([build_call_response([("read", "other.py")])])
    model.script["findings"] = lambda _: next(responses, None)
    repo.review("--depth", "deep")
    first_request, second_request = model.requests
    assert 'return ("app", "[MASKED:' in first_request.text
    assert "accepts [MASKED:" in first_request.system
    [tool_result] = second_request.body["messages"][2]["content"]
    assert 'PAIR = ["[MASKED:' in tool_result["content"]
    assert [value for value in values if value.encode() in first_request.raw + second_request.raw] == []


def test_a_finding_on_a_masked_line_is_anchored_and_its_result_is_cached(repo, model):
    repo.stage({"a.py": f'def f(items):\n    return items["{generate_random_value()}"]\n'})
    model.script["findings"] = lambda request: build_message_response(
        {
            "findings": [
                build_raw_finding("a.py", request.units[0][1].split("\n")[1][1:], replacement="    return 0")
            ]
        }
    )
    report = repo.review()
    assert [(finding["line"], finding["blocking"]) for finding in report["findings"]] == [(2, True)]
    assert repo.review("--working-tree")["usage"]["requests"] == 0


def test_a_baseline_is_valid_on_a_machine_with_another_key(repo, model, home):
    repo.commit(BASELINE_FILES)
    repo.run_cli("baseline")
    shutil.rmtree(home / "cache")
    assert repo.review("--all-files")["units"] == 0


def test_a_baseline_from_before_a_literal_was_masked_is_valid(repo, model):
    repo.commit({**BASELINE_FILES, ".forereview/state.jsonl": json.dumps(RELEASED_BASELINE)})
    assert repo.review("--all-files")["units"] == 0


def test_a_secret_in_the_name_of_a_unit_is_neither_sent_nor_cached(repo, model):
    value = generate_random_value()
    repo.stage({"a.test.js": f'it("accepts {value}", () => {{\n  check(1)\n}})\n'})
    repo.review()
    assert "@ unit 1 it(accepts [MASKED:" in model.requests[0].text
    with closing(open_result_cache()) as store:
        assert value not in json.dumps([store.get(key) for key in store._cache])


def test_a_reported_secret_is_masked_before_the_lines_of_a_finding_are_cut(repo, model):
    line = f"    connect('{'x ' * 133}', key='blue-horse-staple-battery')"
    repo.stage({"a.py": f"def f(connect):\n{line}\n"})
    model.findings = [build_raw_finding("a.py", "blue-horse-staple-battery", category="secrets")]
    repo.review()
    model.findings = []
    repo.stage({"a.py": f"def f(connect):\n{line}\n    return 1\n"})
    repo.review()
    assert "<earlier" in model.get_requests()[1].text
    assert "blue-horse" not in model.get_requests()[1].text
