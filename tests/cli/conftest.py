from tests.support.far_host import cable, caller, far  # noqa: F401
