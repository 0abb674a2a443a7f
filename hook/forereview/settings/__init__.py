"""Settings from the user, the project and the environment: precedence, trust and API keys."""
