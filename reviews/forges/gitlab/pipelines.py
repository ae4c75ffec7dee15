"""Choose the pipeline that a status joins, since GitLab shows a status as one of its jobs."""

from reviews.forges.client import Json
from reviews.forges.gitlab.client import GitLab, root_of
from reviews.forges.posting import LiveRequest


def place_for_status(client: GitLab, project: str, request: LiveRequest) -> tuple[str, Json]:
    """Choose the commit to post a status on, and the fields that name its pipeline.

    A status that names no pipeline may get a new one. If that is green, it satisfies "pipelines
    must succeed" even when the real pipeline failed.
    """
    root, refs = root_of(project), f"refs/merge-requests/{request.number}"
    listed = client.items(f"{root}/merge_requests/{request.number}/pipelines")
    if request.is_fork:
        # The list also has the fork's own pipelines.
        own_id = client.call("GET", root)["id"]
        listed = [pipeline for pipeline in listed if pipeline["project_id"] == own_id]
    # A pipeline of merged results runs on a trial merge, and only the newest can be the head's.
    merges = [pipeline for pipeline in listed if pipeline["ref"] == f"{refs}/merge"]
    fitting = [pipeline for pipeline in listed if pipeline["sha"] == request.head]
    if trial := max(merges, key=lambda pipeline: pipeline["id"], default=None):
        parents = client.call("GET", f"{root}/repository/commits/{trial['sha']}")["parent_ids"]
        fitting += [trial] if request.head in parents else []
    if best := max(fitting, key=_rank, default=None):
        return best["sha"], {"pipeline_id": best["id"], "ref": best["ref"]}
    # A fork's branch may have the name of one of the project's own.
    return request.head, {"ref": f"{refs}/head" if request.is_fork else request.branch}


def _rank(pipeline: Json) -> tuple[bool, bool, int]:
    """Sort key: prefer a merge request's pipeline, then its branch's, then one of statuses."""
    source = pipeline.get("source")
    return source == "merge_request_event", source != "external", pipeline["id"]
