"""`forereview cache`."""


def test_clearing_the_cache_keeps_the_daily_spending(verify_all, repo_with_bug, finding_id):
    assert "Removed" in repo_with_bug.run_cli("cache", "clear").stdout
    info = repo_with_bug.run_cli("cache", "info").stdout
    assert "0 items" in info
    assert "$0.01 by commits" in info
    assert repo_with_bug.review()["usage"]["requests"] == 2
