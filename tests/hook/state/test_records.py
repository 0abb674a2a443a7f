"""The state file's format."""

from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from forereview.core.errors import UserError
from forereview.core.finding import Anchor
from forereview.state.records import StateRecord, get_active_records, parse_state_file, serialize_record

IDS = st.sampled_from("abcdef")
RECORDS = st.lists(
    st.one_of(
        st.builds(
            StateRecord,
            IDS,
            st.just("dismiss"),
            path=st.text(min_size=1),
            reason=st.text(),
            anchor=st.just(Anchor(line_hashes=("1",))),
        ),
        st.builds(StateRecord, IDS, st.just("restore"), cancelled_ids=st.tuples(IDS)),
    ),
    unique_by=lambda record: record.id,
)


def parse_lines(lines):
    return [record for record, _ in parse_state_file("\n".join(lines).encode()).values()]


@given(RECORDS, st.randoms())
def test_line_order_and_duplicates_do_not_affect_the_active_records(records, random):
    lines = [serialize_record(record) for record in records] * 2
    random.shuffle(lines)
    assert get_active_records(parse_lines(lines)) == get_active_records(records)


@given(st.binary() | st.text('{}[]":,version1action dismiss').map(str.encode))
def test_arbitrary_bytes_are_empty_or_raise_an_error_with_the_location(data):
    try:
        assert parse_state_file(data) == {}
    except UserError as error:
        assert "state.jsonl:" in str(error)


def test_format_1_file_is_parsed_completely():
    records = parse_lines(Path(__file__).with_name("state-v1.jsonl").read_text().splitlines())
    assert sorted(record.action for record in records) == ["accept", "baseline", "dismiss", "restore"]
    assert sorted(record.action for record in get_active_records(records)) == ["accept", "baseline"]
