"""A stage can put any text into a review: the boundary masks it."""

import pytest

from forereview.core.change import Change, SkippedFile
from forereview.core.finding import Excerpt, Finding
from forereview.core.review import AddedRecord, AddedWaiver, HealthIndicator, Review
from forereview.engine.masking import mask_review
from forereview.secret_scan.masker import Masker
from tests.support.tokens import generate_github_token

TOKEN = generate_github_token()
EMPTY_REVIEW = Review("staged", file_count=1, unit_count=1)
FIELDS_WITH_TOKEN = {
    "notes": f"The request failed: {TOKEN}",
    "gaps": SkippedFile("a.py", f"invalid key {TOKEN}"),
    "omitted_context": SkippedFile("a.py", f"it({TOKEN})"),
    "health": HealthIndicator("dependencies", "", 1, evidence=(TOKEN,)),
    "added_records": AddedRecord("accept", TOKEN, TOKEN, TOKEN, TOKEN, is_honoured=True),
    "added_waivers": AddedWaiver("a.py", 1, TOKEN, TOKEN, is_honoured=True),
}


@pytest.fixture
def masker():
    return Masker(Change((), (), (), {}), lambda: b"key")


@pytest.mark.parametrize("field", FIELDS_WITH_TOKEN)
def test_a_credential_is_masked_in_each_text_field(masker, field):
    review = mask_review(EMPTY_REVIEW._replace(**{field: (FIELDS_WITH_TOKEN[field],)}), masker)
    assert len(getattr(review, field)) == 1
    assert TOKEN not in repr(review)


def test_a_reported_secret_is_masked_in_a_finding_and_removes_its_fix(masker):
    line = 'connect("open sesame")'
    finding = Finding("debugger", "style", "low", "a.py", 1, 1, line, line, trigger=line, objection=line)
    finding = finding._replace(replacement=line, excerpt=Excerpt((line,)))
    review = mask_review(EMPTY_REVIEW._replace(findings=(finding,)), masker.with_reported_secrets([line]))
    assert "open sesame" not in repr(review)
    assert review.findings[0].replacement is None
