"""The file counts in the last line of a report."""

from tests.support.sample_bug import BUGGY_SOURCE


def test_each_file_is_counted_as_checked_skipped_or_excluded(repo, model):
    repo.commit({".forereview/config.toml": 'exclude = ["private/**"]\n'})
    repo.stage(
        {"stats.py": BUGGY_SOURCE, "uv.lock": "version = 1\n", "a.png": b"\0", "private/a.py": "x = 1\n"}
    )
    output = repo.run_cli().stdout
    assert "2 files checked (1 not sent to the model), 1 skipped, 1 excluded by the settings;" in output
    output = repo.run_cli("--offline").stdout
    assert "2 files checked, 1 skipped, 1 excluded by the settings;" in output
