"""The model's stage of a review. Its requests are in flight while the checks run."""

from forereview.core.finding import apply_gate
from forereview.core.review import Review
from forereview.core.text import compute_digest
from forereview.engine.checks import apply_severities, select_reviewers
from forereview.engine.duplicate_findings import merge_duplicate_findings
from forereview.engine.findings import anchor_findings
from forereview.engine.message_secrets import read_commit_messages
from forereview.engine.request import ReviewRequest
from forereview.engine.suppression import apply_records
from forereview.git.comparison import Comparison
from forereview.llm.client import ModelClient
from forereview.llm.config import PreCommitBatch, build_budget_config, build_model_config
from forereview.llm.fallback_executor import FallbackExecutor
from forereview.model_review.detection_run import DetectionRun
from forereview.model_review.orchestrator import ModelReview
from forereview.model_review.passes.detection import DetectionPass
from forereview.model_review.request_context import ContextBuilder
from forereview.model_review.task_builder import build_tasks
from forereview.settings.environment import PROCESS_START_TIME
from forereview.state.state_file import DecisionState
from forereview.workspace import Workspace
from forereview_cache.store import CacheStore


class ModelStage:
    def __init__(
        self,
        request: ReviewRequest,
        workspace: Workspace,
        comparison: Comparison,
        state: DecisionState,
        store: CacheStore,
        is_dry_run: bool = False,
    ) -> None:
        self._workspace = workspace
        self._state = state
        reviewer_names = select_reviewers(request.settings, workspace.policy)
        self.task_set = build_tasks(workspace, reviewer_names, state.records, store)
        self._context_builder = ContextBuilder(
            workspace, self.task_set, store, read_commit_messages(comparison), request.environment, is_dry_run
        )
        self.executor = create_executor(request, store)
        detection_pass = DetectionPass(workspace, self.task_set, self._context_builder)
        self.detection = DetectionRun(workspace, self.task_set.tasks, detection_pass, self.executor)

    def start_requests(self) -> None:
        self.detection.start_requests()
        # A deep review's tools read the workspace from other threads, so it cannot overlap with the checks.
        if self._workspace.settings.depth == "deep":
            self.detection.wait_for_results()

    def add_findings(self, review: Review) -> Review:
        """Wait for the detection results, and return `review` with the model's findings."""
        workspace = self._workspace
        settings = workspace.settings
        if not workspace.config.scope.is_full_file:
            # This costs no time while the replies are awaited.
            self.task_set.file_reviews.preload_fingerprints(self.task_set.tasks)
        self.detection.wait_for_results()
        model_review = ModelReview(workspace, self.task_set, self.detection, self.executor)
        # The secrets reviewer may have reported more values to mask.
        workspace.masker = model_review.masker
        findings = apply_severities(model_review.build_findings(), settings)
        findings = anchor_findings(findings, workspace)
        findings, record_matches = apply_records(findings, self._state, workspace)
        findings = model_review.match_records(findings, record_matches)
        is_blocked_by_check = any(finding.blocking for finding in review.findings)
        findings = model_review.verify_findings(findings, is_blocked_by_check)
        model_review.save_findings(findings)
        findings = [apply_gate(finding, settings.fail_on) for finding in findings]

        notes = model_review.notes
        if self.executor.used_fallback:
            notes = [*notes, f"The fallback model, {settings.fallback_model}, gave some of the answers."]
        task_set = self.task_set
        unit_count = len({task.unit for task in task_set.tasks})
        cached_unit_count = unit_count - self.detection.sent_unit_count + task_set.passed_unit_count
        return review._replace(
            findings=tuple(merge_duplicate_findings([*review.findings, *findings])),
            unit_count=unit_count + task_set.passed_unit_count,
            omitted_context=(*task_set.truncated_guidance, *self._context_builder.omitted),
            gaps=(*review.gaps, *task_set.gaps, *model_review.gaps),
            skipped=(*review.skipped, *(file._replace(is_checked=True) for file in task_set.skipped)),
            notes=tuple(notes),
            offline=False,
            usage=self.executor.client.budget.usage._replace(cached_units=cached_unit_count),
        )

    def close(self) -> None:
        self.executor.close()


def create_executor(request: ReviewRequest, store: CacheStore) -> FallbackExecutor:
    model_config = build_model_config(request.settings, request.environment)
    budget_config = build_budget_config(request.settings, _identify_pre_commit_batch(request))
    client = ModelClient(model_config, budget_config, request.report_notice)
    return FallbackExecutor(client, store, request.report_progress, request.report_notice)


def _identify_pre_commit_batch(request: ReviewRequest) -> PreCommitBatch | None:
    if "PRE_COMMIT" not in request.environment:
        return None
    repository = request.repository
    scope = request.scope
    return PreCommitBatch(
        run_key=compute_digest(str(repository.git_directory), repository.head_tree, scope.base, scope.head),
        # Only the arguments distinguish the batches of a staged change or of a range.
        batch_key=compute_digest(scope.paths, request.arguments),
        start_time=PROCESS_START_TIME,
    )
