"""A change that needs several requests."""

FUNCTION_BODY = "".join(f"    step_{line} = work({line}, 'some argument')\n" for line in range(340))


def stage_large_files(repo, file_count):
    """Stage `file_count` files of about 15,000 characters, named m0.py, m1.py and so on."""
    repo.stage({f"m{index}.py": f"def run_{index}(work):\n{FUNCTION_BODY}" for index in range(file_count)})
