"""The part of GitLab's REST API that the adapter uses, written from its documentation and source."""

import re

from tests.support.loopback_host import BOT_LOGIN, TOKEN, LoopbackHost, reject_unless, route

API_PATH = "/api/v4"
PROJECT_PATH = f"{API_PATH}/projects/(?:42|acme%2Fshop)"
PULL_REQUEST_PATH = f"{PROJECT_PATH}/merge_requests/7"
USERS = [BOT_LOGIN, "author", "developer", "group-member", "reporter", "stranger", "invited"]
ACCESS_LEVELS = {
    BOT_LOGIN: 30,
    "author": 30,
    "developer": 30,
    "group-member": 40,
    "reporter": 20,
    "invited": 30,
}
JOB_NAME = "forereview"


def build_user(login):
    return {"id": USERS.index(login) + 1, "username": login, "name": "Developer", "state": "active"}


class GitLab(LoopbackHost):
    max_comment_length = 1_000_000
    success_status = "success"
    failure_status = "failed"

    def __init__(self, origin):
        super().__init__(origin)
        self.awards = {}
        self.quick_actions = []
        self.has_diff_refs = True
        self.stray_pipelines = 0
        self.merged_result = None

    @property
    def environment(self):
        merged = {"SOURCE_BRANCH_SHA": self.head, "TARGET_BRANCH_SHA": self.base}
        request = {
            "IID": "7",
            "PROJECT_ID": "42",
            "SOURCE_PROJECT_ID": "43" if self.is_fork else "42",
            "TARGET_BRANCH_NAME": "main",
            "DIFF_BASE_SHA": self.merge_base,
            "DRAFT": str(self.is_draft).lower(),
            **(merged if self.merged_result else dict.fromkeys(merged, "")),
        }
        return {
            "CI": "true",
            "GITLAB_CI": "true",
            "GITLAB_TOKEN": TOKEN,
            "CI_API_V4_URL": self.url + API_PATH,
            "CI_PROJECT_ID": "42",
            "CI_PIPELINE_ID": str(len(self.pushes)),
            "CI_JOB_URL": f"{self.url}/shop/-/jobs/1",
            "CI_COMMIT_SHA": self.merged_result or self.head,
            "CI_COMMIT_BEFORE_SHA": "0" * 40,
            **{f"CI_MERGE_REQUEST_{name}": value for name, value in request.items()},
        }

    def paginate_items(self, call, items):
        number = int(call.query.get("page", 1))
        size = call.query.get("per_page", 20)
        items, has_more = self.get_page(items, number, size)
        if has_more:
            call.response_headers["link"] = (
                f'<{self.url}{call.path}?page={number + 1}&per_page={size}>; rel="next"'
            )
        return items

    def parse_note_body(self, call):
        """Record the quick actions in the body. Like old versions of GitLab, include those in code blocks."""
        text = call.body["body"].replace("\r", "")
        self.quick_actions += re.findall(r"(?m)^/(\w+)(?: .*)?$", text)
        return text.rstrip()

    def map_old_line_numbers(self, head, path):
        """Return, for each line of the new file, its old number, or None if it was added."""
        diff = self.origin.run_git("diff", "-U99999", self.merge_base, head, "--", path)
        old_number = 0
        numbers = []
        for line in diff.partition("\n@@")[2].split("\n")[1:]:
            if line.startswith("+"):
                numbers.append(None)
            elif line.startswith("-"):
                old_number += 1
            else:
                old_number += 1
                numbers.append(old_number)
        return dict(enumerate(numbers, 1))

    @route("GET", f"{API_PATH}/user")
    def get_current_user(self, _):
        return build_user(BOT_LOGIN)

    @route("GET", PULL_REQUEST_PATH)
    def get_merge_request(self, _):
        refs = {"base_sha": self.merge_base, "start_sha": self.base, "head_sha": self.head}
        return {
            "sha": self.head,
            "diff_refs": refs if self.has_diff_refs else None,
            "target_branch": "main",
            "source_project_id": 43 if self.is_fork else 42,
            "target_project_id": 42,
            "draft": self.is_draft,
            "author": build_user("author"),
        }

    @route("GET", f"{PULL_REQUEST_PATH}/versions")
    def list_versions(self, call):
        base_commits = {"base_commit_sha": self.merge_base, "start_commit_sha": self.base}
        return self.paginate_items(
            call, [{"head_commit_sha": head, **base_commits} for head in reversed(self.pushes)]
        )

    @route("GET", f"{PROJECT_PATH}/members(/all)?/(\\d+)")
    def get_member(self, _, with_inherited, number):
        login = USERS[int(number) - 1]
        reject_unless(login in ACCESS_LEVELS and (with_inherited or login != "group-member"), 404)
        state = "awaiting" if login == "invited" else "active"
        return {**build_user(login), "access_level": ACCESS_LEVELS[login], "membership_state": state}

    @route("GET", f"{PULL_REQUEST_PATH}/discussions")
    def list_discussions(self, call):
        def serialize_note(thread, note):
            position = (
                {"position": thread.position, "resolved": thread.is_resolved} if thread.position else {}
            )
            kind = {"system": note.kind == "system", "internal": note.kind == "internal"}
            return {"id": note.id, "body": note.body, "author": build_user(note.author), **kind, **position}

        threads = []
        for thread in self.threads:
            notes = [serialize_note(thread, note) for note in thread.notes]
            threads.append({"id": f"{thread.id:040}", "notes": notes})
        return self.paginate_items(call, threads)

    @route("POST", f"{PULL_REQUEST_PATH}/notes")
    def add_note(self, call):
        return {"id": self.add_comment(BOT_LOGIN, self.parse_note_body(call)).notes[0].id}

    @route("PUT", f"{PULL_REQUEST_PATH}/notes/(\\d+)")
    def edit_note(self, call, number):
        self.update_note(self.get_note(number)[1], self.parse_note_body(call))
        return {"id": int(number)}

    @route("POST", f"{PULL_REQUEST_PATH}/discussions")
    def add_discussion(self, call):
        position = call.body["position"]
        reject_unless((position["base_sha"], position["start_sha"]) == (self.merge_base, self.base))
        reject_unless(
            position["head_sha"] in self.pushes
            and position["position_type"] == "text"
            and position["old_path"]
        )
        numbers = self.map_old_line_numbers(position["head_sha"], position["new_path"])
        reject_unless(numbers[position["new_line"]] == position.get("old_line"))
        return {"id": f"{self.add_comment(BOT_LOGIN, self.parse_note_body(call), position=position).id:040}"}

    @route("POST", f"{PULL_REQUEST_PATH}/discussions/(\\d{{40}})/notes")
    def add_reply(self, call, number):
        return {
            "id": self.add_comment(BOT_LOGIN, self.parse_note_body(call), self.get_thread(number))
            .notes[-1]
            .id
        }

    @route("PUT", f"{PULL_REQUEST_PATH}/discussions/(\\d{{40}})")
    def resolve_discussion(self, call, number):
        reject_unless(self.get_thread(number).position)
        self.get_thread(number).is_resolved = call.body["resolved"]
        return {"id": number}

    @route("POST", f"{PROJECT_PATH}/statuses/(\\w+)")
    def add_status(self, call, commit):
        state = call.body["state"]
        pipeline = call.body.get("pipeline_id")
        reject_unless(state in ("pending", "running", "success", "failed", "canceled", "skipped"))
        reject_unless(call.body["name"] != JOB_NAME and len(call.body["description"]) <= 255)
        reject_unless(state not in ("pending", "running") or dict(self.statuses).get(commit) != state)
        self.stray_pipelines += not pipeline or commit != (self.merged_result or self.pushes[pipeline - 1])
        self.statuses.append((commit, state))
        return {"status": state}

    @route("GET", f"{PULL_REQUEST_PATH}/award_emoji")
    def list_awards(self, call):
        awards = [
            {"id": number, "user": build_user(login), "name": name}
            for number, (login, name) in self.awards.items()
        ]
        return self.paginate_items(call, awards)

    @route("POST", f"{PULL_REQUEST_PATH}/award_emoji")
    def add_award(self, call):
        reject_unless((BOT_LOGIN, call.body["name"]) not in self.awards.values(), 404)
        self.awards[number := next(self.ids)] = (BOT_LOGIN, call.body["name"])
        return {"id": number}

    @route("DELETE", f"{PULL_REQUEST_PATH}/award_emoji/(\\d+)")
    def remove_award(self, _, number):
        reject_unless(self.awards[int(number)][0] == BOT_LOGIN, 401)
        del self.awards[int(number)]

    @route("GET", f"{PULL_REQUEST_PATH}/approvals")
    def list_approvals(self, _):
        return {"approved_by": [{"user": build_user(login)} for login in self.approvers]}

    @route("POST", f"{PULL_REQUEST_PATH}/approve")
    def add_approval(self, call):
        reject_unless(call.body.get("sha", self.head) == self.head, 409)
        reject_unless(BOT_LOGIN not in self.approvers, 401)
        self.approvers.add(BOT_LOGIN)
        return self.list_approvals(call)

    @route("POST", f"{PULL_REQUEST_PATH}/unapprove")
    def remove_approval(self, call):
        reject_unless(BOT_LOGIN in self.approvers, 404)
        self.approvers.remove(BOT_LOGIN)
        return self.list_approvals(call)
