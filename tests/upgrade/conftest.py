from tests.driver.fixtures import short_path  # noqa: F401
