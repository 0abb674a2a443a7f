"""Splitting a change that is too large for one request. Files that import each other stay together."""

from collections.abc import Callable, Iterator, Sequence

from forereview.model_review.tasks import ReviewTask

type FindImports = Callable[[str], Sequence[str]]


def split_tasks(
    tasks: Sequence[ReviewTask], max_characters: int, find_imports: FindImports
) -> Iterator[list[ReviewTask]]:
    """Yield batches of about `max_characters` at most. A group or a file is divided only if it is larger."""
    if measure_tasks(tasks) <= max_characters:
        yield list(tasks)
        return
    tasks_by_path: dict[str, list[ReviewTask]] = {}
    for task in tasks:
        tasks_by_path.setdefault(task.unit.path, []).append(task)

    indivisible_parts = []
    for paths in _group_connected_paths(list(tasks_by_path), find_imports):
        group_tasks = [task for path in paths for task in tasks_by_path[path]]
        if measure_tasks(group_tasks) <= max_characters:
            indivisible_parts.append(group_tasks)
            continue
        for path in paths:
            if measure_tasks(tasks_by_path[path]) <= max_characters:
                indivisible_parts.append(tasks_by_path[path])
            else:
                indivisible_parts += [[task] for task in tasks_by_path[path]]

    batch: list[ReviewTask] = []
    batch_size = 0
    for part in indivisible_parts:
        part_size = measure_tasks(part)
        if batch and batch_size + part_size > max_characters:
            yield batch
            batch = []
            batch_size = 0
        batch += part
        batch_size += part_size
    yield batch


def measure_tasks(tasks: Sequence[ReviewTask]) -> int:
    return sum(len(task.unit.text) for task in tasks)


def _group_connected_paths(paths: list[str], find_imports: FindImports) -> Iterator[list[str]]:
    """Yield the connected components of the import graph on `paths`, each in depth-first order."""
    neighbours: dict[str, list[str]] = {path: [] for path in paths}
    for path in paths:
        for imported_path in find_imports(path):
            if imported_path in neighbours:
                neighbours[path].append(imported_path)
                neighbours[imported_path].append(path)
    visited_paths = set()
    for root in paths:
        component = []
        stack = [root]
        while stack:
            path = stack.pop()
            if path not in visited_paths:
                visited_paths.add(path)
                component.append(path)
                stack += reversed(neighbours[path])
        if component:
            yield component
