"""Bitbucket Cloud's REST API on loopback: the part that the adapter uses, written from its documentation."""

from base64 import b64encode

from tests.support.loopback_host import BOT_LOGIN, TOKEN, LoopbackHost, reject_unless, route

REPOSITORY_PATH = "/2.0/repositories/acme/shop"
PULL_REQUEST_PATH = f"{REPOSITORY_PATH}/pullrequests/7"
PERSONAL_TOKEN = f"reviewer@example.com:{TOKEN}"


def build_account(login):
    return {"type": "user", "uuid": login, "nickname": "someone", "display_name": "forereview"}


class Bitbucket(LoopbackHost):
    max_comment_length = 32_768
    success_status = "SUCCESSFUL"
    failure_status = "FAILED"

    @property
    def environment(self):
        variables = {
            "TOKEN": TOKEN,
            "API_URL": f"{self.url}/2.0",
            "BUILD_NUMBER": str(len(self.pushes)),
            "REPO_FULL_NAME": "acme/shop",
            "BRANCH": "topic",
            "COMMIT": self.head[:12],
            "PR_ID": "7",
            "PR_DESTINATION_BRANCH": "main",
            "PR_DESTINATION_COMMIT": self.base[:12],
        }
        return {"CI": "true", **{f"BITBUCKET_{name}": value for name, value in variables.items()}}

    def authorize_call(self, call, authorization):
        is_personal = authorization == f"Basic {b64encode(PERSONAL_TOKEN.encode()).decode()}"
        super().authorize_call(call, f"Bearer {TOKEN}" if is_personal else authorization)
        reject_unless(is_personal or call.path != "/2.0/user", 403)

    def serialize_comment(self, thread, note):
        index = thread.notes.index(note)
        comment = {
            "id": note.id,
            "user": build_account(note.author),
            "content": {"raw": "" if note.kind == "deleted" else note.body},
            "deleted": note.kind == "deleted",
            "pending": note.kind == "pending",
        }
        if thread.position:
            comment["inline"] = thread.position
        if index > 0:
            comment["parent"] = {"id": thread.notes[index - 1].id}
        elif thread.is_resolved:
            comment["resolution"] = {}
        return comment

    @route("GET", "/2.0/user")
    def get_current_user(self, _):
        return build_account(BOT_LOGIN)

    @route("GET", PULL_REQUEST_PATH)
    def get_pull_request(self, _):
        def build_endpoint(branch, commit, repository_id):
            return {
                "branch": {"name": branch},
                "commit": {"hash": commit[:12]},
                "repository": {"uuid": repository_id},
            }

        return {
            "author": build_account("author"),
            "draft": self.is_draft,
            "source": build_endpoint("topic", self.head, "{fork}" if self.is_fork else "{shop}"),
            "destination": build_endpoint("main", self.base, "{shop}"),
            "participants": [{"user": build_account(login), "approved": True} for login in self.approvers],
        }

    @route("GET", f"{PULL_REQUEST_PATH}/comments")
    def list_comments(self, call):
        number = int(call.query.get("page", 1))
        size = int(call.query.get("pagelen", 10))
        reject_unless(size <= 100)
        items = [self.serialize_comment(thread, note) for thread in self.threads for note in thread.notes]
        values, has_more = self.get_page(sorted(items, key=lambda item: item["id"]), number, size)
        next_url = f"{self.url}{call.path}?pagelen={size}&page={number + 1}"
        if has_more:
            return {"values": values, "next": next_url}
        return {"values": values}

    @route("POST", f"{PULL_REQUEST_PATH}/comments")
    def create_comment(self, call):
        reject_unless(call.body.keys() <= {"content", "inline", "parent", "pending"})
        if position := call.body.get("inline"):
            reject_unless(position["path"] and 1 <= position.get("start_to", 1) <= position["to"])
        thread = self.get_note(call.body["parent"]["id"])[0] if "parent" in call.body else None
        kind = "pending" if call.body.get("pending") else "text"
        thread = self.add_comment(BOT_LOGIN, call.body["content"]["raw"], thread, position, kind)
        return self.serialize_comment(thread, thread.notes[-1])

    @route("PUT", f"{PULL_REQUEST_PATH}/comments/(\\d+)")
    def update_comment(self, call, number):
        reject_unless(call.body.keys() == {"content"})
        self.update_note(self.get_note(number)[1], call.body["content"]["raw"])
        return self.serialize_comment(*self.get_note(number))

    @route("DELETE", f"{PULL_REQUEST_PATH}/comments/(\\d+)")
    def delete_comment(self, _, number):
        reject_unless(self.get_note(number)[1].author == BOT_LOGIN, 403)
        self.get_note(number)[1].kind = "deleted"

    @route("POST", f"{PULL_REQUEST_PATH}/comments/(\\d+)/resolve")
    def resolve_thread(self, _, number):
        thread, note = self.get_note(number)
        reject_unless(thread.position and note is thread.notes[0], 403)
        reject_unless(not thread.is_resolved, 409)
        thread.is_resolved = True
        return {"type": "comment_resolution"}

    @route("DELETE", f"{PULL_REQUEST_PATH}/comments/(\\d+)/resolve")
    def reopen_thread(self, _, number):
        thread, note = self.get_note(number)
        reject_unless(thread.is_resolved and note is thread.notes[0], 404)
        thread.is_resolved = False

    @route("POST", f"{REPOSITORY_PATH}/commit/(\\w{{40}})/statuses/build")
    def add_status(self, call, commit):
        reject_unless(call.body["state"] in ("INPROGRESS", "SUCCESSFUL", "FAILED", "STOPPED"))
        reject_unless(len(call.body["key"]) <= 40 and call.body["url"].startswith("http"))
        # A status is shown on the pull request only if it names the branch.
        if call.body.get("refname") == "topic":
            self.statuses.append((commit, call.body["state"]))
        return call.body

    @route("POST", f"{PULL_REQUEST_PATH}/approve")
    def add_approval(self, _):
        reject_unless(BOT_LOGIN not in self.approvers, 409)
        self.approvers.add(BOT_LOGIN)
        return {"approved": True}

    @route("DELETE", f"{PULL_REQUEST_PATH}/approve")
    def remove_approval(self, _):
        reject_unless(BOT_LOGIN in self.approvers, 404)
        self.approvers.remove(BOT_LOGIN)
