"""Requesting the model's explanation of one finding, or a test that reproduces it."""

from contextlib import closing
from posixpath import basename, commonprefix

from forereview.core.file_types import is_fixture_path, is_test_path
from forereview.core.finding import Finding
from forereview.core.messages import ModelSpec
from forereview.core.review import ModelUsage
from forereview.core.unit import ReviewUnit
from forereview.engine.checks import select_reviewers
from forereview.engine.model_stage import create_executor
from forereview.engine.relocation import relocate_finding
from forereview.engine.request import ReviewRequest
from forereview.git.comparison import open_comparison
from forereview.llm.passes import TaskResult
from forereview.model_review.context.related_code import RelatedSnippet, select_related_code
from forereview.model_review.context.source_file import get_language_suffixes
from forereview.model_review.context.symbols import SymbolLookup
from forereview.model_review.passes.explanation import (
    WRITE_TEST,
    ExplanationPass,
    ExplanationRequest,
    PromptTemplate,
)
from forereview.model_review.prompt_format import format_json
from forereview.model_review.task_builder import build_tasks
from forereview.workspace import open_workspace
from forereview_cache.store import open_result_cache

MAX_CONTEXT_LINES = 60
MAX_SNIPPET_CHARACTERS = 8000
MAX_RELATED_CHARACTERS = 4000
MAX_EXAMPLE_TEST_LINES = 200
MAX_EXAMPLE_TEST_CHARACTERS = 2500


def request_explanation(
    request: ReviewRequest, finding: Finding, template: PromptTemplate, user_message: str = ""
) -> tuple[TaskResult, ModelUsage]:
    """Send `finding`, its code and `user_message` to the model with the prompt `template`."""
    scope = request.scope
    with open_comparison(request.repository, scope) as comparison, closing(open_result_cache()) as store:
        workspace = open_workspace(request.workspace_config, comparison, store)
        source = workspace.get_source(finding.path)
        relocated = source and relocate_finding(finding, source)
        if not source or not relocated:
            return TaskResult({}, "its code has changed since the review"), ModelUsage()

        # The task set's masker knows the secrets that earlier reviews reported near this finding.
        task_set = build_tasks(workspace, select_reviewers(request.settings, workspace.policy), [], store)
        lookup = task_set.lookup
        region = source.get_region(relocated.line - 1)
        line_indexes = [
            index for index in region.line_indexes if abs(index - relocated.line) < MAX_CONTEXT_LINES
        ]
        unit = lookup.snippets.cut_snippet(finding.path, region.name, line_indexes, MAX_SNIPPET_CHARACTERS)
        if not unit:
            return TaskResult({}, f"{finding.path} is never sent"), ModelUsage()

        related_code = select_related_code([unit], lookup, MAX_RELATED_CHARACTERS)
        snippets = [RelatedSnippet("at fault", unit), *related_code.snippets]
        if template is WRITE_TEST and (example_test := _find_example_test(unit.path, lookup)):
            snippets.append(RelatedSnippet("the project's tests", example_test))
        finding_fields = {
            "title": finding.title,
            "explanation": finding.explanation,
            "trigger": finding.trigger,
            "quote": "\n".join(finding.excerpt.lines),
        }
        task = ExplanationRequest(format_json(finding_fields), tuple(snippets), user_message)
        model = ModelSpec(request.settings.model, request.settings.effort)
        explanation_pass = ExplanationPass(template, task_set.masker, model)
        with closing(create_executor(request, store)) as executor:
            result = executor.run_tasks(explanation_pass, [task])[task]
        return result, executor.client.budget.usage


def _find_example_test(source_path: str, lookup: SymbolLookup) -> ReviewUnit | None:
    """Return the start of the test file that is closest to `source_path` by name, or else by directory."""
    module_name = lookup.index.current.get_search_word(source_path)
    suffixes = get_language_suffixes(source_path)
    test_paths = []
    for path in lookup.snippets.snapshot.files:
        if path.endswith(suffixes) and is_test_path(path) and not is_fixture_path(path):
            test_paths.append(path)

    def get_sort_key(path: str) -> tuple[object, ...]:
        common_prefix_length = len(commonprefix([path, source_path]))
        return module_name not in path, not is_test_path(basename(path)), -common_prefix_length, path

    for path in sorted(test_paths, key=get_sort_key):
        snippet = lookup.snippets.cut_snippet(
            path, "", range(MAX_EXAMPLE_TEST_LINES), MAX_EXAMPLE_TEST_CHARACTERS
        )
        if snippet:
            return snippet
    return None
