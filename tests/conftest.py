import os

from evenhand.project.process import use_one_thread

use_one_thread()

# The tests must not log to the developer's own MLflow server or work in their Git and DVC repositories.
for name in [name for name in os.environ if name.startswith(("MLFLOW_TRACKING", "MLFLOW_EXPERIMENT", "DVC_", "GIT_"))]:
    del os.environ[name]
os.environ |= {"MLFLOW_DISABLE_TELEMETRY": "true", "DVC_NO_ANALYTICS": "true"}

pytest_plugins = [f"fixtures.{name}" for name in ("tables", "studies", "folders", "processes")]


def pytest_collection_modifyitems(items):
    """The files that run whole commands go first, so that no core is left waiting for one at the end."""
    items.sort(key=lambda item: (item.path.name != "test_readme.py", item.path.parent.name != "project"))
