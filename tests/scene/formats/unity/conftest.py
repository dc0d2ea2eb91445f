import pytest

from tests.support.unity import UnityProject


@pytest.fixture
def scene(tmp_path):
    scene = UnityProject(tmp_path).file("Level.unity")
    scene.grid()
    return scene
