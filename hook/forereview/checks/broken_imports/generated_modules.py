"""Evidence that a framework or a build provides a module that the snapshot lacks."""

import re
from functools import cached_property
from posixpath import basename, dirname, join, splitext

from forereview.index.file_tree import FileTree, list_ancestors
from forereview.index.resolvers.tsconfig import parse_jsonc

_OUTPUT_DIRECTORY = re.compile(
    r"[$+].*|_*(gen|generated|codegen|autogen|compiled|virtual|target|wailsjs|paraglide)_*"
)
_OUTPUT_NAME = re.compile(
    r"[$+].*|.*[._](g|pb|pb2|grpc|connect|bs|res|graphql|ngfactory|ngstyle|bg|wasm)(\..*)?"
    r"|_*(version|build[-_]?info|git[-_]?info|aws-exports|amplify_outputs|amplifyconfiguration|payload-types"
    r"|importmap|[\w-]+-env\.d)(\.\w+)?"
)
_GENERATOR_CONFIG = re.compile(
    r"(.*/)?([^/]*(codegen|openapi|orval|buf\.gen|graphqlrc)[^/]*\.(ya?ml|json|[cm]?[jt]s)|[^/]*\.prisma"
    r"|[\w.-]+\.config\.[cm]?[jt]s|package\.json|project\.json|Makefile|[jJ]ustfile|Taskfile\.ya?ml)"
)
_GENERATING_COMMAND = re.compile(
    r"(?i)generat|codegen|typegen|\bgen\b|protoc|wasm-pack|\b(orval|kubb|openapi|relay-compiler|typechain|velite)\b"
)
_TEST_EXTENSION = re.compile(r"(.*\.)?(test|spec|stories|story|cy|e2e|bench|snap|orig|rej|bak)(\..*)?")


class GeneratedModules:
    def __init__(self, file_tree: FileTree) -> None:
        self._file_tree = file_tree

    def has_source(self, stem: str) -> bool:
        """Return whether a loader or a compiler may make module `stem` from a file with the same stem."""
        extensions = self._file_tree.list_extensions(stem)
        extensions += self._file_tree.list_extensions(join(stem, "index"))
        return not all(map(_TEST_EXTENSION.fullmatch, extensions))

    def exists_in_other_root(self, stem: str) -> bool:
        """Return whether a directory of the same name has module `stem`, so a build may merge the two."""
        return _get_stem_tail(stem) in self._stem_tails

    def is_in_output_directory(self, stem: str) -> bool:
        """Return whether `stem` is, or is below, an uncommitted directory that is named like build output."""
        names = (basename(path).lower() for path in self._list_absent_paths(stem))
        return any(map(_OUTPUT_DIRECTORY.fullmatch, names))

    def may_generate(self, stem: str) -> bool:
        """Return whether the name of module `stem`, or the project's tooling, suggests build output."""
        if _OUTPUT_NAME.fullmatch(basename(stem).lower()) or self.is_in_output_directory(stem):
            return True
        # A generator usually has a dedicated output directory, with no committed file in it.
        absent_paths = self._list_absent_paths(stem)
        outermost_path = stem
        if absent_paths:
            outermost_path = absent_paths[-1]
        name = re.escape(basename(outermost_path).partition(".")[0])
        if re.search(rf"""/{name}(?![\w-])""", self._generator_settings):
            return True
        return dirname(stem) not in self._file_tree.directories and self._has_generating_script(stem)

    def _list_absent_paths(self, stem: str) -> list[str]:
        """Return `stem` and its ancestors, innermost first, without the directories that exist."""
        return [path for path in (stem, *list_ancestors(stem)) if path not in self._file_tree.directories]

    def _has_generating_script(self, stem: str) -> bool:
        for directory in list_ancestors(stem):
            manifest = parse_jsonc(self._file_tree.snapshot.read_text(join(directory, "package.json")) or "")
            if _GENERATING_COMMAND.search(str(manifest.get("scripts"))):
                return True
        return False

    @cached_property
    def _stem_tails(self) -> set[str]:
        return {_get_stem_tail(splitext(path)[0].removesuffix("/index")) for path in self._file_tree.files}

    @cached_property
    def _generator_settings(self) -> str:
        """The scripts of each package.json, and the generators' configuration without its imports."""
        snapshot = self._file_tree.snapshot
        paths = [path for path in snapshot.files if _GENERATOR_CONFIG.fullmatch(path)]
        snapshot.preload_files(paths)
        texts = []
        for path in paths:
            text = snapshot.read_text(path) or ""
            if basename(path) == "package.json":
                text = str(parse_jsonc(text).get("scripts"))
            texts.append(re.sub(r"(?m)^.*\b(?:from |import[ (]|require\().*", "", text))
        return "\n".join(texts)


def _get_stem_tail(stem: str) -> str:
    """Return the last two segments of `stem`."""
    return "/".join(stem.split("/")[-2:])
