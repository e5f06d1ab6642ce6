import pytest

from tests.public.surface import PARTS, listed


@pytest.mark.parametrize(
    "part", ["names", "flags", "columns", pytest.param("extras", marks=pytest.mark.extras)]
)
def test_what_is_public_stays_and_what_is_new_is_listed(part):
    before = listed(part)
    now = set(PARTS[part]())
    assert sorted(before - now) == [], "programs rely on these"
    assert sorted(now - before) == [], f"to publish these: python -m tests.public.surface {part}"
