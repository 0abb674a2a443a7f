"""One adapter for each pull-request host. Adapters translate calls to a host's API, and hold no policy."""
