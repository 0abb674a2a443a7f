"""The kinds of request that a review makes, one `ReviewPass` in each module."""
