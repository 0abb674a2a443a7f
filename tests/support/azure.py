"""Azure DevOps's REST API on loopback: the part that the adapter uses, written from its documentation."""

from tests.support.loopback_host import BOT_LOGIN, TOKEN, LoopbackHost, reject_unless, route

REPOSITORY_ID = "00000000-0000-0000-0000-000000000042"
REPOSITORY_PATH = f"/acme/_apis/git/repositories/{REPOSITORY_ID}"
PULL_REQUEST_PATH = f"{REPOSITORY_PATH}/pullRequests/7"
OPEN_STATUSES = ("active", "pending")
RESOLVED_STATUSES = ("fixed", "wontFix", "closed", "byDesign")


def build_identity(login):
    return {"id": login, "displayName": "Build Service", "uniqueName": f"{login}@example.com"}


class Azure(LoopbackHost):
    max_comment_length = 150_000
    success_status = "succeeded"
    failure_status = "failed"

    @property
    def environment(self):
        return {
            "TF_BUILD": "True",
            "SYSTEM_ACCESSTOKEN": TOKEN,
            "SYSTEM_COLLECTIONURI": f"{self.url}/acme/",
            "SYSTEM_TEAMPROJECT": "The Shop",
            "BUILD_BUILDID": str(len(self.pushes)),
            "BUILD_REPOSITORY_ID": REPOSITORY_ID,
            "BUILD_REPOSITORY_PROVIDER": "TfsGit",
            "SYSTEM_PULLREQUEST_PULLREQUESTID": "7",
            "SYSTEM_PULLREQUEST_TARGETBRANCH": "refs/heads/main",
            "SYSTEM_PULLREQUEST_SOURCECOMMITID": self.head,
            "SYSTEM_PULLREQUEST_ISFORK": str(self.is_fork),
        }

    def authorize_call(self, call, authorization):
        super().authorize_call(call, authorization)
        reject_unless("api-version" in call.query)

    def get_tracking_ids(self, iteration):
        reject_unless(1 <= iteration <= len(self.pushes), 404)
        names = self.origin.run_git("diff", "--name-only", self.merge_base, self.pushes[iteration - 1])
        return {f"/{name}": number for number, name in enumerate(names.split("\n"), 1)}

    @route("GET", "/acme/_apis/connectionData")
    def get_connection_data(self, call):
        reject_unless(call.query["api-version"].endswith("-preview"))
        return {"authenticatedUser": {"id": BOT_LOGIN}}

    @route("GET", PULL_REQUEST_PATH)
    def get_pull_request(self, _):
        return {
            "createdBy": build_identity("author"),
            "targetRefName": "refs/heads/main",
            "lastMergeSourceCommit": {"commitId": self.head},
            "lastMergeTargetCommit": {"commitId": self.base},
            "isDraft": self.is_draft,
            "reviewers": [{**build_identity(login), "vote": 10} for login in self.approvers],
            **({"forkSource": {"name": "refs/heads/topic"}} if self.is_fork else {}),
        }

    @route("GET", f"{PULL_REQUEST_PATH}/iterations")
    def list_iterations(self, _):
        pushes = enumerate(self.pushes, 1)
        return {"value": [{"id": number, "sourceRefCommit": {"commitId": head}} for number, head in pushes]}

    @route("GET", f"{PULL_REQUEST_PATH}/iterations/(\\d+)/changes")
    def list_changes(self, call, number):
        skip = int(call.query.get("$skip", 0))
        top = int(call.query.get("$top", 100))
        reject_unless(top <= 2000)
        entries = [
            {"changeTrackingId": tracking_id, "item": {"path": path}}
            for path, tracking_id in self.get_tracking_ids(int(number)).items()
        ]
        end = skip + min(top, self.page_size)
        return {"changeEntries": entries[skip:end], "nextSkip": end if end < len(entries) else 0}

    @route("GET", f"{PULL_REQUEST_PATH}/threads")
    def list_threads(self, _):
        def serialize_comment(number, note):
            date = f"2026-01-01T00:00:00.{note.id:06}".rstrip("0") + "Z"
            comment = {
                "id": number,
                "author": build_identity(note.author),
                "commentType": "system" if note.kind == "system" else "text",
                "publishedDate": date,
            }
            if note.kind == "deleted":
                return {**comment, "isDeleted": True}
            return {**comment, "content": note.body}

        def serialize_thread(thread):
            comments = [serialize_comment(number, note) for number, note in enumerate(thread.notes, 1)]
            status = "fixed" if thread.is_resolved else "active"
            return {"id": thread.id, "threadContext": thread.position, "status": status, "comments": comments}

        return {"value": [serialize_thread(thread) for thread in self.threads]}

    @route("POST", f"{PULL_REQUEST_PATH}/threads")
    def add_thread(self, call):
        reject_unless(call.body["status"] in OPEN_STATUSES + RESOLVED_STATUSES)
        if position := call.body.get("threadContext"):
            context = call.body["pullRequestThreadContext"]
            tracking_ids = self.get_tracking_ids(context["iterationContext"]["secondComparingIteration"])
            reject_unless(tracking_ids[position["filePath"]] == context["changeTrackingId"])
            start, end = [
                (position[side]["line"], position[side]["offset"])
                for side in ("rightFileStart", "rightFileEnd")
            ]
            reject_unless(start <= end and min(*start, *end) >= 1)
        thread = self.add_comment(BOT_LOGIN, call.body["comments"][0]["content"], position=position)
        thread.is_resolved = call.body["status"] in RESOLVED_STATUSES
        return {"id": thread.id}

    @route("PATCH", f"{PULL_REQUEST_PATH}/threads/(\\d+)")
    def update_thread(self, call, number):
        reject_unless(call.body["status"] in OPEN_STATUSES + RESOLVED_STATUSES)
        self.get_thread(number).is_resolved = call.body["status"] in RESOLVED_STATUSES
        return {"id": int(number)}

    @route("POST", f"{PULL_REQUEST_PATH}/threads/(\\d+)/comments")
    def add_reply(self, call, number):
        reject_unless(call.body["parentCommentId"] <= len(self.get_thread(number).notes))
        return {"id": len(self.add_comment(BOT_LOGIN, call.body["content"], self.get_thread(number)).notes)}

    @route("PATCH", f"{PULL_REQUEST_PATH}/threads/(\\d+)/comments/(\\d+)")
    def update_comment(self, call, thread, number):
        notes = dict(enumerate(self.get_thread(thread).notes, 1))
        self.update_note(notes[int(number)], call.body["content"])
        return {"id": int(number)}

    @route("POST", f"{PULL_REQUEST_PATH}/statuses")
    def add_status(self, call):
        return self.add_commit_status(call, dict(enumerate(self.pushes, 1))[call.body["iterationId"]])

    @route("POST", f"{REPOSITORY_PATH}/commits/(\\w{{40}})/statuses")
    def add_commit_status(self, call, commit):
        reject_unless(
            call.body["state"] in ("notSet", "pending", "succeeded", "failed", "error", "notApplicable")
        )
        reject_unless(call.body["context"]["name"])
        self.statuses.append((commit, call.body["state"]))
        return call.body

    @route("PUT", f"{PULL_REQUEST_PATH}/reviewers/(.+)")
    def set_vote(self, call, login):
        reject_unless(login == BOT_LOGIN and call.body["vote"] in (10, 5, 0, -5, -10))
        if call.body["vote"] > 0:
            self.approvers.add(BOT_LOGIN)
        else:
            self.approvers.discard(BOT_LOGIN)
        return call.body
