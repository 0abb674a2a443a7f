"""Stage a change and run the checks on it, in the test process."""

import os

from forereview.core.scope import Scope
from forereview.engine.request import prepare_request
from forereview.engine.runner import run_review
from forereview.git.repository import find_repository


def review_staged_change(repo, before, after, **options):
    """Commit the files `before`, stage the files `after`, and return the offline review."""
    repo.commit(before)
    repo.stage(after)
    request = prepare_request(
        find_repository(repo.root, os.environ), Scope(), {"offline": True, **options}, "hook", os.environ
    )
    return run_review(request)


def list_finding_locations(repo, before, after, **options):
    """Return the sorted `(rule, path, line)` of each finding."""
    findings = review_staged_change(repo, before, after, **options).findings
    return sorted((finding.rule, finding.path, finding.line) for finding in findings)
