"""Selecting the enabled rules and reviewers, and running the checks."""

from collections.abc import Iterable, Sequence

from forereview.checks.registry import CHECK_MODULE_BY_RULE, load_check
from forereview.core.errors import UserError, format_suggestion
from forereview.core.finding import Finding
from forereview.engine.findings import anchor_findings
from forereview.git.snapshots import Snapshot
from forereview.model_review.reviewer_names import BUILT_IN_REVIEWERS, list_reviewer_names
from forereview.settings.globs import build_path_filter
from forereview.settings.schema import Settings
from forereview.workspace import Workspace

# This check mostly waits for a subprocess, so it runs in a thread while the others run.
_BACKGROUND_CHECK_MODULE = CHECK_MODULE_BY_RULE["python-syntax"]


def select_rules(settings: Settings, policy: Snapshot) -> list[str]:
    """Return the names of the enabled rules. Raise `UserError` if the settings have an unknown name."""
    _validate_names(settings, policy)
    rules = _filter_enabled(CHECK_MODULE_BY_RULE, settings)
    if settings.only and not rules and not select_reviewers(settings, policy):
        raise UserError(
            "usage",
            f"`only={','.join(settings.only)}` selects only model reviewers, but `offline` disables them. "
            "Add a check to `only` or unset `offline`.",
        )
    return rules


def select_reviewers(settings: Settings, policy: Snapshot) -> list[str]:
    """Return the names of the enabled reviewers, including those that the `policy` snapshot defines."""
    if settings.offline:
        return []
    names = list_reviewer_names(settings, policy)
    _validate_names(settings, policy)
    return _filter_enabled(names, settings)


def _filter_enabled(names: Iterable[str], settings: Settings) -> list[str]:
    if settings.only:
        return [name for name in names if name in settings.only]
    severities = dict(settings.rules)
    return [name for name in names if severities.get(name) != "off"]


def _validate_names(settings: Settings, policy: Snapshot) -> None:
    """Raise `UserError` if `only`, `rules` or `reviewers` has a name that does not exist."""
    built_in_names = (*CHECK_MODULE_BY_RULE, *BUILT_IN_REVIEWERS)

    def validate_name(setting: str, name: str, built_in: Sequence[str]) -> None:
        if name in built_in:
            return
        # This lists the files of the snapshot, which a built-in name does not need.
        valid_names = {*built_in, *list_reviewer_names(settings, policy)}
        if name not in valid_names:
            suggestion = format_suggestion(name, valid_names)
            raise UserError(
                "usage", f"`{setting}` names `{name}`, which is no rule or reviewer. {suggestion}"
            )

    for name in settings.only:
        validate_name("only", name, built_in_names)
    for name, _ in settings.rules:
        if not name.startswith("project/"):
            validate_name("rules", name, built_in_names)
    for reviewer in settings.reviewers:
        validate_name("reviewers", reviewer.name, BUILT_IN_REVIEWERS)


def run_checks(workspace: Workspace, rules: list[str]) -> list[Finding]:
    """Return the anchored findings of `rules` in the included files of this shard."""
    modules = list(dict.fromkeys(CHECK_MODULE_BY_RULE[rule] for rule in rules))
    is_included = build_path_filter(workspace.settings)
    scope = workspace.config.scope
    findings = []
    for finding in _run_modules_concurrently(workspace, modules):
        # One check can implement several rules, of which only some are enabled.
        if _get_base_rule(finding) in rules and is_included(finding.path) and scope.is_in_shard(finding.path):
            findings.append(finding)
    return anchor_findings(apply_severities(findings, workspace.settings), workspace)


def _run_modules_concurrently(workspace: Workspace, modules: list[str]) -> list[Finding]:
    if _BACKGROUND_CHECK_MODULE not in modules:
        return _run_modules(workspace, modules)

    from concurrent.futures import ThreadPoolExecutor

    foreground_modules = [module for module in modules if module != _BACKGROUND_CHECK_MODULE]
    background_workspace = workspace.create_isolated_copy()
    with ThreadPoolExecutor(max_workers=1) as executor:
        future = executor.submit(_run_modules, background_workspace, [_BACKGROUND_CHECK_MODULE])
        findings = _run_modules(workspace, foreground_modules)
        findings += future.result()
    workspace.merge_check_output(background_workspace)
    return findings


def _run_modules(workspace: Workspace, modules: list[str]) -> list[Finding]:
    findings: list[Finding] = []
    for completed_count, module in enumerate(modules):
        workspace.config.report_progress("checking", completed_count, len(modules))
        findings += load_check(module).run(workspace)
    return findings


def apply_severities(findings: list[Finding], settings: Settings) -> list[Finding]:
    """Return `findings` with the severities of the `rules` setting, and without those that it turns off."""
    severities = {}
    for name, severity in settings.rules:
        # `only` runs a rule even if it is off.
        if severity != "off" or name not in settings.only:
            severities[name] = severity
    enabled_findings = []
    for finding in findings:
        severity = severities.get(_get_base_rule(finding), finding.severity)
        severity = severities.get(finding.rule.lower(), severity)
        if severity != "off":
            enabled_findings.append(finding._replace(severity=severity))
    return enabled_findings


def _get_base_rule(finding: Finding) -> str:
    """Return the rule of `finding` without its suffix: "project" for "project/no-print"."""
    return finding.rule.partition("/")[0]
