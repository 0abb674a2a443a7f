"""One review, from request to result. Start reading at `runner.py`."""
