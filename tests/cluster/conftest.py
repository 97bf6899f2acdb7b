import pytest

from benchmarks.local_cluster import local_cluster


@pytest.fixture(scope="session", autouse=True)
def cluster():
    """Two nodes. It refuses to start outside tools/isolated.sh."""
    with local_cluster(nodes=2, store_megabytes=80) as started:
        yield started
