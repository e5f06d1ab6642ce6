from hypothesis import HealthCheck, settings

# Seeded, so that a failure in CI is the same failure at home. First uses compile, so no deadline.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
