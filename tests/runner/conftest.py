from tests.guard.conftest import shop  # noqa: F401
