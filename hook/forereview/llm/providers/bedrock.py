"""Claude on Amazon Bedrock, with a Bedrock API key or the usual AWS credentials."""

import re
from collections.abc import Mapping
from typing import Any

from anthropic import AnthropicBedrock, APIStatusError

from forereview.core.messages import ProviderError
from forereview.llm.config import ModelConfig
from forereview.llm.providers.anthropic import AnthropicProvider, build_client_options
from forereview.settings.environment import get_variable
from forereview.settings.presets import PRESETS

_KEY_VARIABLE = PRESETS["bedrock"].key_variable
_LEGACY_API_VERSION = "bedrock-2023-05-31"
# Matches claude-opus-4-6-v1, claude-sonnet-4-20250514-v1:0 and claude-3-5-haiku-20241022-v1:0.
_MODEL_VERSION = re.compile(r"claude-(?:[a-z]+-)?(\d+)(?:-(\d{1,2})\b)?")
_VERSION_ERROR = re.compile(rb"(?i)anthropic.version|API version")


class BedrockProvider(AnthropicProvider):
    """Sends the legacy API version to models before Claude 4.7, which reject the SDK's default."""

    def _create_message(self, parameters: Mapping[str, Any], timeout: float) -> bytes:
        if not _is_legacy_model(parameters["model"]):
            try:
                return super()._create_message(parameters, timeout)
            except APIStatusError as error:
                # The ARN of an application inference profile does not name its model.
                if error.status_code != 400 or not _VERSION_ERROR.search(error.response.content):
                    raise
        legacy_parameters = {**parameters, "extra_body": {"anthropic_version": _LEGACY_API_VERSION}}
        return super()._create_message(legacy_parameters, timeout)


def create_bedrock_provider(config: ModelConfig, key: str) -> AnthropicProvider:
    environment = config.environment
    region = get_variable("AWS_REGION", environment) or get_variable("AWS_DEFAULT_REGION", environment)
    if key:
        credentials: dict[str, Any] = {"api_key": key, "aws_region": region}
    else:
        credentials = _load_aws_credentials(region, environment)
    if not credentials["aws_region"]:
        raise ProviderError("there is no AWS region: set AWS_REGION", "stop")
    options = credentials | build_client_options(config.endpoint)
    return BedrockProvider(AnthropicBedrock(**options))


def _is_legacy_model(model_name: str) -> bool:
    match = _MODEL_VERSION.search(model_name)
    if match is None:
        return False
    return (int(match[1]), int(match[2] or 0)) < (4, 7)


def _load_aws_credentials(region: str, environment: Mapping[str, str]) -> dict[str, Any]:
    """Return the client's arguments for the credentials that boto3 finds."""
    try:
        import boto3
        import botocore.session
    except ImportError:
        raise ProviderError(
            "AWS credentials need a library: install `anthropic[bedrock]` beside forereview, "
            f"or set {_KEY_VARIABLE}",
            "stop",
        ) from None
    try:
        core_session = botocore.session.get_session()
        session = boto3.Session(region_name=region or None, botocore_session=core_session)
        # Outside EC2, asking for an instance's role stalls a commit, and anyone on the network may answer.
        if "AWS_EC2_METADATA_DISABLED" not in environment:
            core_session.get_component("credential_provider").remove("iam-role")
        credentials = session.get_credentials()
        if credentials:
            credentials = credentials.get_frozen_credentials()
    except Exception as error:  # noqa: BLE001 - each source of credentials raises its own error types
        raise ProviderError(
            f"the AWS credentials did not work ({type(error).__name__}): sign in again, or check AWS_PROFILE",
            "stop",
        ) from None
    if not credentials:
        message = f"there are no AWS credentials: run `aws configure`, or set {_KEY_VARIABLE}"
        raise ProviderError(message, "stop")
    return {
        "aws_access_key": credentials.access_key,
        "aws_secret_key": credentials.secret_key,
        "aws_session_token": credentials.token,
        "aws_region": session.region_name,
    }
