"""The supported hosts, and the adapter, token and pull request ref of each."""

from collections.abc import Callable, Mapping

from forereview.ci.hosts.base import HostAdapter
from forereview.ci.run_info import CiRun
from forereview.settings.environment import get_variable

TOKEN_VARIABLES = {
    "github": ("GITHUB_TOKEN", "GH_TOKEN"),
    "gitlab": ("GITLAB_TOKEN",),
    "gitea": ("GITEA_TOKEN", "FORGEJO_TOKEN", "GITHUB_TOKEN"),
    "azure": ("SYSTEM_ACCESSTOKEN",),
    "bitbucket": ("BITBUCKET_TOKEN",),
}
"""For each host, the environment variables that can contain its token, in order of precedence."""


def create_adapter(ci_run: CiRun, environment: Mapping[str, str]) -> HostAdapter | None:
    """Return the adapter for the host of `ci_run`, or None if `environment` has no token for it."""
    for name in TOKEN_VARIABLES[ci_run.host]:
        if token := get_variable(name, environment):
            return _load_adapter_class(ci_run.host)(ci_run, token)
    return None


def get_pull_request_ref(ci_run: CiRun) -> str:
    """Return the git ref at which the host of `ci_run` publishes the head of its pull request."""
    if ci_run.host == "gitlab":
        return f"refs/merge-requests/{ci_run.pull_request_number}/head"
    return f"refs/pull/{ci_run.pull_request_number}/head"


def _load_adapter_class(host: str) -> Callable[[CiRun, str], HostAdapter]:
    # The adapters import the HTTP library, which `--help` and a run without a token do not need.
    from forereview.ci.hosts import azure, bitbucket, gitea, github, gitlab

    adapter_classes: dict[str, Callable[[CiRun, str], HostAdapter]] = {
        "github": github.GitHubAdapter,
        "gitlab": gitlab.GitLabAdapter,
        "gitea": gitea.GiteaAdapter,
        "azure": azure.AzureAdapter,
        "bitbucket": bitbucket.BitbucketAdapter,
    }
    return adapter_classes[host]
