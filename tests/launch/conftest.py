from tests.driver.fixtures import short_path, tmux  # noqa: F401
