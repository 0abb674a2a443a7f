"""The ledger's tables. Triggers maintain daily sums, so that no report has to read every review."""

from collections.abc import Iterator

LEDGER_FORMAT_VERSION = 1
VERDICTS = ("pass", "blocked", "incomplete")
GRADES = ("A", "B", "C", "D", "F")

# Each entry maps a column of a sums table to the amount that one row adds to it. `@x` is that row's column x.
DAY_SUMS = {
    "reviews": "1",
    **{verdict: f"@verdict = '{verdict}'" for verdict in VERDICTS},
    **{f"grade_{grade}": f"@grade = '{grade}'" for grade in GRADES},
    "cost": "ifnull(@cost, 0)",
    "unpriced": "@cost IS NULL",
    **{name: f"@{name}" for name in ("input_tokens", "output_tokens", "units", "cached_units", "sent_units")},
}
_PERSON_SUMS = {
    "reviews": "1",
    "blocked": "@verdict = 'blocked'",
    "risk": "ifnull(@risk, 0)",
    "scored": "@risk IS NOT NULL",
}
_IS_VALID_FINDING = "@fate NOT IN ('refuted', 'dismissed')"

_TABLES = """
CREATE TABLE reviews (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, time INTEGER NOT NULL, day INTEGER NOT NULL,
    repository TEXT NOT NULL, branch TEXT NOT NULL, commit_id TEXT NOT NULL, author TEXT NOT NULL,
    agents TEXT NOT NULL, door TEXT NOT NULL, model TEXT NOT NULL, verdict TEXT NOT NULL, grade TEXT NOT NULL,
    risk REAL, scores TEXT NOT NULL, files INTEGER NOT NULL, findings INTEGER NOT NULL,
    units INTEGER NOT NULL, cached_units INTEGER NOT NULL, input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL, cost REAL, seconds REAL NOT NULL, sent_units INTEGER NOT NULL
);
CREATE INDEX reviews_by_time ON reviews (day, time);
CREATE INDEX reviews_by_place ON reviews (repository, day, time);
CREATE INDEX reviews_by_person ON reviews (author, agents, day, time, id, repository);
CREATE INDEX reviews_by_commit ON reviews (commit_id);
CREATE TABLE findings (
    repository TEXT NOT NULL, id TEXT NOT NULL, review INTEGER NOT NULL REFERENCES reviews,
    day INTEGER NOT NULL, author TEXT NOT NULL, agents TEXT NOT NULL, rule TEXT NOT NULL,
    category TEXT NOT NULL, severity TEXT NOT NULL, path TEXT NOT NULL, title TEXT NOT NULL,
    fate TEXT NOT NULL, PRIMARY KEY (repository, id)
) WITHOUT ROWID;
CREATE INDEX findings_by_time ON findings (day, review);
CREATE TABLE uncommitted (
    review INTEGER PRIMARY KEY REFERENCES reviews, repository TEXT NOT NULL, time INTEGER NOT NULL,
    parent TEXT NOT NULL, changes TEXT NOT NULL, earlier TEXT NOT NULL, looked_at TEXT NOT NULL
);
CREATE INDEX uncommitted_by_place ON uncommitted (repository, looked_at);
CREATE TABLE repeats (bytes_counted INTEGER NOT NULL);
INSERT INTO repeats VALUES (0)
"""
_AUTHOR_TRIGGER = """
CREATE TRIGGER findings_follow_credit AFTER UPDATE OF author, agents ON reviews BEGIN
    UPDATE findings SET author = new.author, agents = new.agents WHERE day = new.day AND review = new.id;
END
"""


def generate_schema_statements() -> Iterator[str]:
    yield from _TABLES.split(";")
    yield _AUTHOR_TRIGGER
    yield from _generate_sums_table("day_sums", "reviews", (), DAY_SUMS)
    yield from _generate_sums_table("person_sums", "reviews", ("author", "agents"), _PERSON_SUMS)
    yield from _generate_sums_table("rule_sums", "findings", ("rule", "fate"), {"findings": "1"})
    yield from _generate_sums_table(
        "category_sums", "findings", ("author", "agents", "category"), {"findings": _IS_VALID_FINDING}
    )
    yield f"PRAGMA user_version = {LEDGER_FORMAT_VERSION}"


def _generate_sums_table(
    table: str, source_table: str, group_columns: tuple[str, ...], sums: dict[str, str]
) -> Iterator[str]:
    """Yield the statements that create `table`, and the triggers on `source_table` that update its `sums`."""
    # The key starts with the columns that reports group by, so that no query has to sort.
    key_columns = (*group_columns, "day", "repository")
    key = ", ".join(key_columns)

    def build_upsert(row_name: str, sign: str) -> str:
        values = [f"@{column}" for column in key_columns]
        values += [f"{sign}({expression})" for expression in sums.values()]
        updates = ", ".join(f"{column} = {column} + excluded.{column}" for column in sums)
        insert = f"INSERT INTO {table} VALUES ({', '.join(values)})"
        return f"{insert} ON CONFLICT ({key}) DO UPDATE SET {updates};".replace("@", f"{row_name}.")

    yield f"CREATE TABLE {table} ({key}, {', '.join(sums)}, PRIMARY KEY ({key})) WITHOUT ROWID"
    add_new_row = build_upsert("new", "")
    subtract_old_row = build_upsert("old", "-")
    body_by_event = {
        "insert": add_new_row,
        "update": f"{subtract_old_row} {add_new_row}",
        "delete": subtract_old_row,
    }
    for event, body in body_by_event.items():
        yield f"CREATE TRIGGER {table}_{event} AFTER {event.upper()} ON {source_table} BEGIN {body} END"
