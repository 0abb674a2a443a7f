"""Report each import, in any file, whose module or name is missing after the change."""

from collections.abc import Iterator
from itertools import chain

from forereview.checks.base import Check, CheckContext, Rule, RuleExample
from forereview.checks.broken_imports.exemptions import Exemptions
from forereview.checks.broken_imports.go import check_go_packages
from forereview.checks.broken_imports.messages import build_import_finding
from forereview.checks.broken_imports.rust import check_rust_modules
from forereview.checks.broken_imports.search import ImportSearch, UnresolvedImport
from forereview.checks.broken_imports.worktree_modules import WorktreeModules
from forereview.checks.shared.git_filters import find_filtered_paths
from forereview.core.finding import Finding
from forereview.index.resolver import INDEXED_SUFFIXES

RULE = Rule(
    name="broken-import",
    category="correctness",
    severity="high",
    explanation="The import fails in a fresh checkout of this commit, even if it works on your disk.",
    example=RuleExample(
        {"shop/tax.py": "RATE = 0.2\n", "shop/cart.py": "from .tax import RATE\n"},
        {"shop/tax.py": "VAT = 0.2\n"},
    ),
)
_UNPROVED_EXPLANATION = (
    "Nothing in this commit satisfies the import. It fails unless a build or a test provides it."
)
# The search for a name's new definition reads every changed file, so only this many findings get one.
MAX_TRACED_FINDINGS = 200


def _run_check(context: CheckContext) -> Iterator[Finding]:
    edited_files = {
        file.path: file
        for file in context.change.files
        if file.after is not None and file.path.endswith(INDEXED_SUFFIXES)
    }
    if edited_files or context.removed_paths:
        yield from _ImportReporter(context, ImportSearch(context, edited_files)).iter_findings()
    yield from check_rust_modules(RULE, context)
    yield from check_go_packages(RULE, context)


class _ImportReporter:
    """Turns the unresolved Python, JavaScript and Java imports that are not exempt into findings."""

    def __init__(self, context: CheckContext, search: ImportSearch) -> None:
        self._context = context
        self._search = search
        self._finding_count = 0
        self._imports_by_path = search.find_unresolved_imports()
        self._all_imports = list(chain.from_iterable(self._imports_by_path.values()))
        self._worktree_modules = WorktreeModules(context.work_tree, self._all_imports)
        self._exemptions = Exemptions(context, self._worktree_modules, self._all_imports)

    def iter_findings(self) -> Iterator[Finding]:
        targets = (unresolved.target for unresolved in self._all_imports)
        module_paths = {target.module.path for target in targets if target.is_name_missing}
        # A name cannot be proved missing from a file whose content a git filter transforms.
        filtered_paths = find_filtered_paths(self._context, module_paths)
        for path, imports in self._imports_by_path.items():
            yield from self._report_imports(imports, filtered_paths)
            for unresolved in self._search.find_unresolved_attributes(path):
                if not find_filtered_paths(self._context, [unresolved.target.module.path]):
                    yield self._build_finding(unresolved)

    def _report_imports(self, imports: list[UnresolvedImport], filtered_paths: set[str]) -> Iterator[Finding]:
        """Yield the findings for the `imports` of one file. A missing module is reported once."""
        reported_modules = set()
        for unresolved in imports:
            if unresolved.entry.module in reported_modules or unresolved.target.module.path in filtered_paths:
                continue
            unstaged_path = self._worktree_modules.find_unstaged_file(unresolved.target.module)
            if not unstaged_path and self._exemptions.is_exempt(unresolved):
                continue
            if not unresolved.target.is_name_missing:
                reported_modules.add(unresolved.entry.module)
            finding = self._build_finding(unresolved, unstaged_path)
            if not unstaged_path and self._exemptions.is_unproved(unresolved):
                finding = finding._replace(severity="medium", explanation=_UNPROVED_EXPLANATION)
            yield finding

    def _build_finding(self, unresolved: UnresolvedImport, unstaged_path: str = "") -> Finding:
        self._finding_count += 1
        trace_name = self._finding_count <= MAX_TRACED_FINDINGS
        return build_import_finding(RULE, self._context, unresolved, unstaged_path, trace_name=trace_name)


CHECK = Check((RULE,), _run_check)
