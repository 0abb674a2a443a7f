"""Reviewing the refs of one push under one spending cap, as one review."""

import time
from collections.abc import Callable, Sequence

from forereview.core.finding import Finding
from forereview.core.review import ModelUsage, Review
from forereview.engine.request import ReviewRequest

MAX_NAMED_REFS = 3


def review_push(requests: Sequence[ReviewRequest], review_ref: Callable[[ReviewRequest], Review]) -> Review:
    """Review each of `requests` with `review_ref`, such as `run_review`, and combine the results."""
    combined = None
    start_time = time.monotonic()
    for request in requests:
        if combined is not None:
            request = _deduct_from_limits(
                request, combined.usage.cost_usd or 0.0, time.monotonic() - start_time
            )
        review = review_ref(request)
        if review.verdict == "blocked" and request.scope.refs:
            note = f"The push to {', '.join(request.scope.refs[:MAX_NAMED_REFS])} is blocked."
            if request.scope.commits:
                note += f" Paths and lines are those of commit {request.scope.head[:10]}."
            review = review._replace(notes=(*review.notes, note))
        if combined is None:
            combined = review
        else:
            combined = _combine_reviews(combined, review)
    assert combined is not None
    return combined


def _deduct_from_limits(request: ReviewRequest, spent_usd: float, elapsed_seconds: float) -> ReviewRequest:
    """Return `request` with the budget and time that the earlier refs have left."""
    settings = request.settings._replace(
        max_cost=max(request.settings.max_cost - spent_usd, 0.0),
        deadline=max(round(request.settings.deadline - elapsed_seconds), 1),
    )
    return request._replace(settings=settings)


def _combine_reviews(first: Review, second: Review) -> Review:
    # Where two refs have the same finding, the one that blocks is kept.
    ordered_findings = sorted((*first.findings, *second.findings), key=lambda finding: not finding.blocking)
    findings_by_id: dict[str, Finding] = {}
    for finding in ordered_findings:
        findings_by_id.setdefault(finding.id, finding)
    return first._replace(
        file_count=first.file_count + second.file_count,
        unit_count=first.unit_count + second.unit_count,
        findings=tuple(findings_by_id.values()),
        gaps=_merge_unique(first.gaps, second.gaps),
        skipped=_merge_unique(first.skipped, second.skipped),
        notes=_merge_unique(first.notes, second.notes),
        omitted_context=_merge_unique(first.omitted_context, second.omitted_context),
        still_open_ids=_merge_unique(first.still_open_ids, second.still_open_ids),
        fixed_findings=_merge_unique(first.fixed_findings, second.fixed_findings),
        unchecked_languages=_merge_unique(first.unchecked_languages, second.unchecked_languages),
        added_waivers=_merge_unique(first.added_waivers, second.added_waivers),
        rules=_merge_unique(first.rules, second.rules),
        reviewers=_merge_unique(first.reviewers, second.reviewers),
        offline=first.offline and second.offline,
        exceeds_risk_limit=first.exceeds_risk_limit or second.exceeds_risk_limit,
        has_check_gaps=first.has_check_gaps or second.has_check_gaps,
        usage=_add_usage(first.usage, second.usage),
        # The indicators describe one change.
        health=(),
    )


def _merge_unique[T](first: tuple[T, ...], second: tuple[T, ...]) -> tuple[T, ...]:
    return tuple(dict.fromkeys((*first, *second)))


def _add_usage(first: ModelUsage, second: ModelUsage) -> ModelUsage:
    cost_usd = None
    if first.cost_usd is not None and second.cost_usd is not None:
        cost_usd = first.cost_usd + second.cost_usd
    return ModelUsage(
        requests=first.requests + second.requests,
        input_tokens=first.input_tokens + second.input_tokens,
        output_tokens=first.output_tokens + second.output_tokens,
        cached_input_tokens=first.cached_input_tokens + second.cached_input_tokens,
        cost_usd=cost_usd,
        cached_units=first.cached_units + second.cached_units,
    )
