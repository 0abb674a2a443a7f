"""The steps of a model review after detection. The engine calls them in the order of their definition."""

from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from forereview.core.change import SkippedFile
from forereview.core.finding import Finding, would_block
from forereview.core.messages import ModelSpec
from forereview.core.text import format_count
from forereview.llm.fallback_executor import FallbackExecutor
from forereview.model_review.detection_run import DetectionRun
from forereview.model_review.finding_builder import build_finding
from forereview.model_review.passes.record_matching import ConcernPair, RecordMatchingPass
from forereview.model_review.passes.verification import Verdict, VerificationPass, VerificationTask
from forereview.model_review.stored_results import get_secret_quotes
from forereview.model_review.task_builder import TaskSet
from forereview.model_review.tasks import ReviewTask
from forereview.settings.presets import PRESETS
from forereview.state.record_matcher import RecordMatch, apply_records_to_finding
from forereview.workspace import Workspace


class _Source(NamedTuple):
    task: ReviewTask
    finding_index: int


class ModelReview:
    def __init__(
        self, workspace: Workspace, task_set: TaskSet, detection: DetectionRun, executor: FallbackExecutor
    ) -> None:
        self.gaps = [SkippedFile(task.unit.path, message) for task, message in detection.errors.items()]
        self.notes: list[str] = []
        self._settings = workspace.settings
        self._workspace = workspace
        self._task_set = task_set
        self._executor = executor
        self._results = dict(detection.results)
        self._failed_tasks = set(detection.errors)
        self._unanswered_paths = {task.unit.path for task in detection.errors} - detection.answered_paths
        self._sources: dict[str, _Source] = {}
        """The stored finding behind each `Finding.source_key`."""
        secret_quotes = []
        for task, result in self._results.items():
            secret_quotes += get_secret_quotes(task.unit, result.findings)
        self.masker = task_set.masker.with_reported_secrets(secret_quotes)

    def build_findings(self) -> list[Finding]:
        """Return the findings that reach `min-confidence`, in the order of their lines."""
        findings = []
        for task, result in self._results.items():
            for index, unit_finding in enumerate(result.findings):
                if unit_finding.confidence >= self._settings.min_confidence:
                    source_key = str(len(self._sources))
                    self._sources[source_key] = _Source(task, index)
                    findings.append(
                        build_finding(unit_finding, task, self._workspace)._replace(source_key=source_key)
                    )
        if dropped_count := sum(result.dropped_count for result in self._results.values()):
            self.notes.append(
                f"Dropped {format_count(dropped_count, 'minor finding')} for quoting code that is not there."
            )
        return sorted(findings, key=lambda finding: (finding.path, finding.line))

    def match_records(self, findings: list[Finding], matches: list[RecordMatch]) -> list[Finding]:
        """Apply each ambiguous record of `matches` that the model judges to be about the same concern."""
        finding_by_key = {finding.source_key: finding for finding in findings}
        matches = [match for match in matches if match.finding.evidence != "refuted"]
        pair_by_match = {match: self._build_pair(match) for match in matches if not match.is_outdated}
        model = ModelSpec(self._settings.model, self._settings.effort)
        if self._settings.verifier_model:
            model = ModelSpec(self._settings.verifier_model)
        results = self._executor.run_tasks(
            RecordMatchingPass(model, self.masker), list(pair_by_match.values())
        )
        for match, pair in pair_by_match.items():
            finding = finding_by_key[match.finding.source_key]
            if results[pair].error_message:
                self.notes.append(
                    f"{finding.id} stays open: the model could not compare it with record {match.record.id}."
                )
            elif results[pair].value["same"]:
                finding_by_key[finding.source_key] = apply_records_to_finding(finding, [match.record])
        for source_key in dict.fromkeys(match.finding.source_key for match in matches if match.is_outdated):
            finding = finding_by_key[source_key]
            if not finding.is_decided:
                self.notes.append(
                    f"{finding.id} is open again: the code around it has changed since the decision."
                )
        return list(finding_by_key.values())

    def verify_findings(self, findings: list[Finding], is_blocked_by_check: bool) -> list[Finding]:
        """Return `findings` with the verdicts on those that `verify` selects."""
        task_by_key = {}
        for finding in self._select_for_verification(findings, is_blocked_by_check):
            task, index = self._sources[finding.source_key]
            result = self._results[task]
            fingerprints = tuple(dependency.fingerprint for dependency in result.dependencies)
            task_by_key[finding.source_key] = VerificationTask(task, result.findings[index], fingerprints)
        verification_pass = VerificationPass(
            self._task_set.lookup, self.masker, self._settings.verifier_model
        )
        results = self._executor.run_tasks(verification_pass, list(task_by_key.values()))

        finding_by_key = {finding.source_key: finding for finding in findings}
        error_messages = []
        for source_key, verification_task in task_by_key.items():
            if error_message := results[verification_task].error_message:
                error_messages.append(error_message)
                continue
            verdict = msgspec.convert(results[verification_task].value, Verdict)
            finding = finding_by_key[source_key]
            finding_by_key[source_key] = finding._replace(evidence=verdict.verdict, objection=verdict.reason)
            # A verdict that lets a finding pass must lapse when the code that it read changes.
            if verdict.verdict != "confirmed":
                result = self._results[verification_task.task]
                self._results[verification_task.task] = replace(result, reads=result.reads + verdict.reads)
        if error_messages:
            self.notes.append(
                f"Verification left {format_count(len(error_messages), 'finding')} unverified: "
                f"{error_messages[0]}. The next run retries only that."
            )
        return [self._apply_block_threshold(finding) for finding in finding_by_key.values()]

    def save_findings(self, findings: list[Finding]) -> None:
        """Store the results for the next review, with the verdicts and decisions that `findings` have."""
        unit_findings = {task: list(result.findings) for task, result in self._results.items()}
        for finding in findings:
            task, index = self._sources[finding.source_key]
            unit_findings[task][index] = replace(
                unit_findings[task][index],
                evidence=finding.evidence,
                objection=finding.objection,
                is_decided=finding.is_decided,
            )
        # A file whose requests all failed keeps its previous review, so that the next run repeats this one.
        results = {
            task: replace(result, findings=tuple(unit_findings[task]))
            for task, result in self._results.items()
            if task.unit.path not in self._unanswered_paths
        }
        self._task_set.file_reviews.save_results(results, self._failed_tasks)

    def _select_for_verification(self, findings: list[Finding], is_blocked_by_check: bool) -> list[Finding]:
        settings = self._settings
        mode = settings.verify
        if mode == "default":
            mode = "all" if PRESETS[settings.provider].is_local else "blocking"
        open_findings = [finding for finding in findings if finding.status == "open"]
        if mode == "all":
            return [finding for finding in open_findings if finding.evidence == "unverified"]
        if mode == "off" or is_blocked_by_check:
            return []
        blocking_findings = [
            finding
            for finding in open_findings
            if would_block(self._apply_block_threshold(finding), settings.fail_on)
        ]
        for finding in blocking_findings:
            # The verdict of the review is then settled, whatever verification says of the others.
            if finding.evidence == "confirmed" or finding.confidence >= settings.verify_below:
                return []
        return blocking_findings

    def _apply_block_threshold(self, finding: Finding) -> Finding:
        if finding.confidence < self._settings.block_confidence and finding.evidence != "confirmed":
            return finding._replace(fail_on="never")
        return finding

    def _build_pair(self, match: RecordMatch) -> ConcernPair:
        record = match.record
        finding = match.finding
        return ConcernPair(
            code="\n".join(finding.excerpt.lines),
            recorded_concern=self.masker.mask_text(f"{record.category}: {record.title}. {record.reason}"),
            new_concern=f"{finding.category}: {finding.title}. {finding.explanation}",
        )
