"""Reviews in CI: detects the service, resolves the commits, and publishes to the pull request."""
