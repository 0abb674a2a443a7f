import pytest

from forereview.core.file_types import is_test_path


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("src/click/testing.py", False),
        ("tests/testing.py", True),
        ("testing/helpers.py", True),
        ("src/click/test_testing.py", True),
    ],
)
def test_a_librarys_testing_module_is_source(path, expected):
    assert is_test_path(path) == expected
