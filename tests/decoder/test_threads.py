import numpy  # noqa: F401 - loads BLAS
from threadpoolctl import threadpool_info, threadpool_limits

from dreamwalking.decoder.threads import one_thread


def threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_the_limit_holds_until_the_last_of_two_overlapping_users_is_done():
    with threadpool_limits(2, "blas"):
        before, first, second = threads(), one_thread(), one_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == before != {1}
