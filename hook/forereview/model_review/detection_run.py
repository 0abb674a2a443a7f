"""Getting a result for every task of a review, while sending only what earlier reviews do not cover."""

import dataclasses

import msgspec

from forereview.core.finding import is_severity_at_least
from forereview.core.text import compute_digest
from forereview.llm.fallback_executor import FallbackExecutor, RunningPass
from forereview.llm.passes import PlannedRequest
from forereview.model_review.file_reviews import select_open_findings
from forereview.model_review.passes.detection import DetectionPass
from forereview.model_review.stored_results import UnitFinding, UnitResult, parse_unit_result
from forereview.model_review.tasks import PreviousReview, ReviewTask
from forereview.workspace import Workspace


class DetectionRun:
    def __init__(
        self,
        workspace: Workspace,
        tasks: list[ReviewTask],
        detection_pass: DetectionPass,
        executor: FallbackExecutor,
    ) -> None:
        self.results: dict[ReviewTask, UnitResult] = {}
        self.errors: dict[ReviewTask, str] = {}
        self.answered_paths: set[str] = set()
        """The files about which a request of this run got an answer, complete or not."""
        self._settings = workspace.settings
        self._is_full_file = workspace.config.scope.is_full_file
        self._removed_paths = workspace.change.removed_paths
        self._pass = detection_pass
        self._executor = executor
        self._pending_tasks = self._load_cached_results(tasks)
        self._running_pass: RunningPass[ReviewTask] | None = None
        self.sent_unit_count = len({task.unit for task in self._pending_tasks})
        if not self._is_full_file:
            self._add_recheck_tasks()

    def build_requests(self) -> list[PlannedRequest]:
        return self._executor.build_requests(self._pass, self._pending_tasks)

    def start_requests(self) -> None:
        self._running_pass = self._executor.start_tasks(self._pass, self._pending_tasks, self._is_full_file)

    def wait_for_results(self) -> None:
        """Complete `results`. A task that failed keeps its previous findings, and is listed in `errors`."""
        running_pass = self._running_pass
        if running_pass is None:
            return
        self._running_pass = None
        if not self._is_full_file:
            # This work is needed once the replies arrive, and costs no time while they are awaited.
            for task in running_pass.primary.missing_tasks:
                self._pass.preload_dependencies(task)
        for task, task_result in self._executor.wait_for_results(running_pass).items():
            previous = task.previous or PreviousReview()
            # A failed recheck is a gap only if no failed edit makes the next run repeat it.
            if not task_result.value and previous.recheck_key and previous.result and self.sent_unit_count:
                self.results[task] = previous.result
                continue
            if task_result.error_message:
                self.errors[task] = task_result.error_message
            if task_result.value:
                self.results[task] = msgspec.convert(task_result.value, UnitResult)
                self.answered_paths.add(task.unit.path)
            else:
                self.results[task] = UnitResult(previous.findings)

    def _load_cached_results(self, tasks: list[ReviewTask]) -> list[ReviewTask]:
        """Fill `results` from the files' previous reviews and the unit cache, and return the other tasks."""
        candidates = {task: task.previous.result for task in tasks if task.previous and task.previous.result}
        unknown_tasks = [task for task in tasks if task not in candidates]
        for task, value in self._executor.load_cached_values(self._pass, unknown_tasks).items():
            if result := parse_unit_result(value, task.unit):
                candidates[task] = result

        pending_tasks = []
        for task in tasks:
            result = candidates.get(task)
            if result and self._pass.is_result_current(task, result):
                self.results[task] = result
            elif result and (stale_dependencies := self._pass.find_stale_dependencies(result)):
                previous = task.previous or self._build_previous_review(result)
                previous = previous._replace(stale_dependencies=stale_dependencies)
                pending_tasks.append(dataclasses.replace(task, previous=previous))
            else:
                pending_tasks.append(task)
        return pending_tasks

    def _add_recheck_tasks(self) -> None:
        """Add the unchanged units whose blocking finding an edit, a deletion or a rename may have fixed."""
        identities = [self._pass.get_cache_identity(task) for task in self._pending_tasks]
        recheck_key = compute_digest(identities, self._removed_paths)
        for task, result in list(self.results.items()):
            if not identities and not (task.previous and task.previous.has_new_removals):
                continue
            previous = self._build_previous_review(result)
            if any(self._may_block(finding, task) for finding in previous.findings):
                del self.results[task]
                previous = previous._replace(recheck_key=recheck_key)
                self._pending_tasks.append(dataclasses.replace(task, previous=previous))

    def _build_previous_review(self, result: UnitResult) -> PreviousReview:
        return PreviousReview(result, select_open_findings(result.findings, self._settings.min_confidence))

    def _may_block(self, finding: UnitFinding, task: ReviewTask) -> bool:
        # No edit elsewhere removes a secret.
        if finding.is_decided or finding.is_taste or finding.reviewer == "secrets":
            return False
        fail_on = task.profile.reviewers[finding.reviewer].fail_on or self._settings.fail_on
        return finding.is_major or is_severity_at_least(finding.severity, fail_on)
