"""A fake GitHub server with one pull request. It validates every request against GitHub's schemas."""

import itertools
import json
import re
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import graphql
from jsonschema import Draft4Validator

from tests.support.schemas import GRAPHQL_SCHEMA, OPENAPI_SCHEMA, read_published_schema

TOKEN = "dummy-token"
REPOSITORY = "acme/shop"
BOT_LOGIN = "github-actions[bot]"


class ApiError(Exception):
    """Its argument is the status code of the response."""


@cache
def _load_schemas():
    openapi_schema = json.loads(read_published_schema(OPENAPI_SCHEMA))
    graphql_schema = graphql.build_schema(read_published_schema(GRAPHQL_SCHEMA), assume_valid=True)
    return openapi_schema, graphql_schema


def _forbid_extra_properties(schema):
    """Return a copy of `schema` that rejects unlisted keys, so that a misspelled key is an error."""
    if not isinstance(schema, dict):
        return schema
    strict_schema = {key: _forbid_extra_properties(value) for key, value in schema.items()}
    if schema.get("type") == "object":
        strict_schema.setdefault("additionalProperties", False)
    return strict_schema


def _matches_segment(pattern, segment):
    return pattern == segment or (pattern.startswith("{") and segment)


def _validate_operation(method, path, query, body):
    """Validate a REST request, and return the name of its operation and the values in its path."""
    description, _ = _load_schemas()
    for template, operations in sorted(description["paths"].items(), key=lambda item: item[0].count("{")):
        pairs = list(itertools.zip_longest(template.split("/"), path.split("/"), fillvalue=""))
        if method.lower() in operations and all(_matches_segment(*pair) for pair in pairs):
            operation = operations[method.lower()]
            values = {pattern[1:-1]: segment for pattern, segment in pairs if pattern != segment}
            break
    else:
        raise AssertionError(f"{method} {path} is not described")
    shared = description["components"]["parameters"]
    schemas = {}
    for parameter in operation["parameters"]:
        if "$ref" in parameter:
            parameter = shared[parameter["$ref"].split("/")[-1]]
        schemas[parameter["name"]] = parameter["schema"]
    for name, value in {**query, **values}.items():
        if schemas[name].get("type") == "integer":
            value = int(value)
        Draft4Validator(schemas[name]).validate(value)
    if body is not None or "requestBody" in operation:
        body_schema = operation["requestBody"]["content"]["application/json"]["schema"]
        Draft4Validator(_forbid_extra_properties(body_schema)).validate(body)
    return re.sub(r"\W", "_", operation["operationId"]), values


class GitHub:
    """`forced_errors` maps the name of an operation, or "writes", to the status code to fail it with.

    `protocol_errors` lists the requests that violated the schemas.
    """

    def __init__(self, is_enterprise=False):
        _load_schemas()
        self.base = self.head = "0" * 40
        self.head_repository = REPOSITORY
        self.is_draft = False
        self.access = {"maintainer": "write", "owner": "admin", "stranger": "read"}
        self.comments = []
        self.reviews = []
        self.statuses = []
        self.reactions = {}
        self.resolved = set()
        self.lines_outside_diff = set()
        self.forced_errors = {}
        self.requests = []
        self.protocol_errors = []
        self.page_size = 100
        self._rest_prefix = "/api/v3" if is_enterprise else ""
        self._graphql_path = "/api/graphql" if is_enterprise else "/graphql"
        self._ids = {kind: itertools.count(2**32) for kind in ("issues", "pulls", "other")}
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _create_handler(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}{self._rest_prefix}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        assert not self.protocol_errors

    @property
    def pull_request(self):
        return {
            "number": 7,
            "draft": self.is_draft,
            "user": {"login": "author", "type": "User"},
            "base": {"sha": self.base, "ref": "main", "repo": {"full_name": REPOSITORY}},
            "head": {"sha": self.head, "ref": "topic", "repo": {"full_name": self.head_repository}},
        }

    def build_environment(self, directory, comment=None):
        """Return the variables of a job that a push to the pull request, or `comment`, started."""
        name = "pull_request"
        event = {"pull_request": self.pull_request}
        if comment and comment["thread"]:
            name = "pull_request_review_comment"
            event = {**event, "comment": comment}
        elif comment:
            name = "issue_comment"
            event = {"issue": {"number": 7, "pull_request": {"url": ""}}, "comment": comment}
        (directory / "event.json").write_text(json.dumps(event))
        return {
            **dict.fromkeys(("CI", "GITHUB_ACTIONS"), "true"),
            **dict.fromkeys(("GITHUB_API_URL", "GITHUB_SERVER_URL"), self.url),
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(directory / "event.json"),
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_RUN_ID": "1",
            "GITHUB_TOKEN": TOKEN,
        }

    def add_comment(self, author, body, thread=0, **position):
        """`thread` is the ID of the inline comment to reply to, and a `position` starts a thread."""
        kind = "pulls" if thread or position else "issues"
        number = next(self._ids[kind])
        comment = {"id": number, "kind": kind, "author": author, "body": body, **position}
        self.comments.append({**comment, "thread": number if position else thread})
        return self.comments[-1]

    def handle_request(self, method, target, authorization, body):
        """Return the status code, the JSON and the headers of the response."""
        with self._lock:
            try:
                assert authorization == f"Bearer {TOKEN}"
                if (method, target) == ("POST", self._graphql_path):
                    return 200, self._execute_graphql(**body), {}
                return self._dispatch_rest_call(method, urlsplit(target), body)
            except ApiError as error:
                return error.args[0], {"message": "Refused"}, {}
            except Exception as error:  # noqa: BLE001
                self.protocol_errors.append(f"{method} {target}: {error!r}")
                return 400, {}, {}

    def _record_operation(self, name, is_write):
        self.requests.append(name)
        if status := self.forced_errors.get(name) or (is_write and self.forced_errors.get("writes")):
            raise ApiError(status)

    def _dispatch_rest_call(self, method, url, body):
        assert url.path.startswith(self._rest_prefix)
        query = dict(parse_qsl(url.query))
        name, values = _validate_operation(method, url.path.removeprefix(self._rest_prefix), query, body)
        assert f"{values.pop('owner')}/{values.pop('repo')}" == REPOSITORY
        assert values.pop("issue_number", "7") == values.pop("pull_number", "7") == "7"
        self._record_operation(name, method != "GET")
        data = getattr(self, f"_{name}")(**values, **(body or {}))
        if not isinstance(data, list):
            return 200, data, {}
        page = int(query.get("page", 1))
        link = {"link": f'<{self.url}/repositories/1/pulls/7/reviews?page={page + 1}>; rel="next"'}
        remaining_items = data[(page - 1) * self.page_size :]
        return 200, remaining_items[: self.page_size], link if len(remaining_items) > self.page_size else {}

    def _pulls_get(self):
        return self.pull_request

    def _repos_get_collaborator_permission_level(self, username):
        if username not in self.access:
            raise ApiError(404)
        return {"permission": self.access[username]}

    def _repos_create_commit_status(self, description, **status):
        if len(description) > 140 or max(description, default="") > "\uffff":
            raise ApiError(422)
        self.statuses.append({"description": description, **status})

    def _issues_create_comment(self, body):
        return self.add_comment(BOT_LOGIN, self._validate_comment(body))

    def _issues_update_comment(self, comment_id, body):
        self._find_comment("issues", comment_id)["body"] = self._validate_comment(body)

    def _pulls_update_review_comment(self, comment_id, body):
        self._find_comment("pulls", comment_id)["body"] = self._validate_comment(body)

    def _pulls_create_review_comment(self, commit_id, **comment):
        self._validate_comment(**comment)
        return self.add_comment(BOT_LOGIN, **comment)

    def _pulls_create_reply_for_review_comment(self, comment_id, body):
        assert self._find_comment("pulls", comment_id)["thread"] == int(comment_id), "a reply to a reply"
        return self.add_comment(BOT_LOGIN, self._validate_comment(body), int(comment_id))

    def _pulls_create_review(self, commit_id, event, body="", comments=()):
        assert body or event == "APPROVE"
        for comment in comments:
            self._validate_comment(**comment)
        for comment in comments:
            self.add_comment(BOT_LOGIN, **comment)
        state = {"APPROVE": "APPROVED", "COMMENT": "COMMENTED"}[event]
        review = {"id": next(self._ids["other"]), "user": {"login": BOT_LOGIN}, "commit_id": commit_id}
        self.reviews.append({**review, "state": state})

    def _pulls_list_reviews(self):
        return self.reviews

    def _pulls_dismiss_review(self, review_id, message):
        next(review for review in self.reviews if review["id"] == int(review_id))["state"] = "DISMISSED"

    def _reactions_create_for_issue(self, content):
        return {"id": self.reactions.setdefault(content, next(self._ids["other"]))}

    def _reactions_delete_for_issue(self, reaction_id):
        self.reactions = {name: id for name, id in self.reactions.items() if id != int(reaction_id)}

    def _find_comment(self, kind, number):
        return next(item for item in self.comments if (item["kind"], item["id"]) == (kind, int(number)))

    def _validate_comment(self, body, line=1, start_line=0, **_):
        if not 0 < len(body) <= 65_536 or line in self.lines_outside_diff or start_line >= line:
            raise ApiError(422)
        return body

    def _execute_graphql(self, query, variables):
        schema = _load_schemas()[1]
        document = graphql.parse(query)
        assert not (errors := graphql.validate(schema, document)), errors
        try:
            self._record_operation(kind := document.definitions[0].operation.value, kind == "mutation")
        except ApiError as error:
            cause = "FORBIDDEN" if error.args[0] == 403 else "INTERNAL"
            return {"data": None, "errors": [{"type": cause, "message": "Refused"}]}
        nodes = self._build_nodes()
        root = {
            "viewer": {"login": BOT_LOGIN},
            "repository": {"pullRequest": nodes["pull"]},
            "node": lambda _, id: nodes[id],
            "resolveReviewThread": lambda _, input: self.resolved.add(nodes[input["threadId"]]["first"]),
            "unresolveReviewThread": lambda _, input: self.resolved.discard(
                nodes[input["threadId"]]["first"]
            ),
        }
        result = graphql.execute_sync(schema, document, root, variable_values=variables)
        assert not result.errors, result.errors
        return {"data": result.data}

    def _build_nodes(self):
        threads = {0: []}
        for minute, comment in enumerate(self.comments):
            login = comment["author"].removesuffix("[bot]")
            author = {"login": login, "__typename": "User" if login == comment["author"] else "Bot"}
            node = {
                "fullDatabaseId": str(comment["id"]),
                "body": comment["body"],
                "author": (login and author) or None,
            }
            node["createdAt"] = f"2027-01-01T{minute // 60:02}:{minute % 60:02}:00Z"
            threads.setdefault(comment["thread"], []).append(node)
        pull = {
            "__typename": "PullRequest",
            "id": "pull",
            "comments": self._create_page_resolver(threads.pop(0)),
        }
        inline = [
            {"__typename": "PullRequestReviewThread", "id": f"PRRT_{first}", "first": first}
            | {"isResolved": first in self.resolved, "comments": self._create_page_resolver(comments)}
            for first, comments in threads.items()
        ]
        return {
            node["id"]: node
            for node in (pull | {"reviewThreads": self._create_page_resolver(inline)}, *inline)
        }

    def _create_page_resolver(self, nodes):
        def resolve_page(_, first, after=None):
            assert first <= 100
            start = int(after or 0)
            end = start + min(first, self.page_size)
            return {
                "nodes": nodes[start:end],
                "pageInfo": {"hasNextPage": end < len(nodes), "endCursor": str(end)},
            }

        return resolve_page


def _create_handler(host):
    class Handler(BaseHTTPRequestHandler):
        def send_json_response(self):
            body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "null")
            status, data, headers = host.handle_request(
                self.command, self.path, self.headers["authorization"], body
            )
            raw = json.dumps(data).encode()
            self.send_response(status)
            for name, value in {**headers, "content-length": str(len(raw))}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(raw)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = send_json_response

        def log_message(self, *_):
            pass

    return Handler
