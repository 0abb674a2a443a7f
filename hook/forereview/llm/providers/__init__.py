"""One adapter for each API. An adapter sends one request, and never retries or caches."""
