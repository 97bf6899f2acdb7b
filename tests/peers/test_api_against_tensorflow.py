"""TensorFlow passes the tests in tests/api, so what they expect of us is what it does."""

import pytest
import tensorflow.compat.v2
from api.test_control import *  # noqa: F403
from api.test_datasets import *  # noqa: F403
from api.test_graph_objects import *  # noqa: F403
from api.test_habits_of_programs import *  # noqa: F403
from api.test_monitored_sessions import *  # noqa: F403
from api.test_python_functions import *  # noqa: F403
from api.test_scopes_and_parts import *  # noqa: F403
from api.test_summaries import *  # noqa: F403
from api.test_surroundings import *  # noqa: F403
from api.test_training import *  # noqa: F403
from api.test_types import *  # noqa: F403
from api.test_version_1 import *  # noqa: F403


@pytest.fixture
def tf():
    return tensorflow.compat.v2
