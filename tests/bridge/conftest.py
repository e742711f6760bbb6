import pytest

TYPED = """\
# The reference bridge
[specification]
span = 400
lanes = 4

[design]
deck = "composite"
pylon = "H"
side_span = 0.40
pylon_height = 0.22
stays = 12
lowest_anchor = 0.65
stay_dead_stress = 0.28
backstay_dead_stress = 0.25
leg_depth = 6
deck_depth = 2.5
thickness = 0.015
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keep every test away from the user's own knowledge file."""
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path / "home")
    monkeypatch.delenv("PEIRA_BRIDGE_KNOWLEDGE", raising=False)
    return tmp_path / "home"


@pytest.fixture
def typed(tmp_path):
    """Write the reference bridge as a user would type it, with some text replaced."""

    def write(*changes, name="bridge.toml", encoding="utf-8"):
        text = TYPED
        for old, new in changes:
            assert old in text
            text = text.replace(old, new)
        (tmp_path / name).write_text(text, encoding=encoding)
        return tmp_path / name

    return write
