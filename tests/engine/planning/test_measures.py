import pytest

from engine.planning.measures import degrees_in, metres_in


@pytest.mark.parametrize(
    ("text", "degrees"),
    [
        ("turns 135\u00b0 left", 135),
        ("a forty-five degree turn", 45),
        ("a 90-degree turn", 90),
        ("walks in a circle", 360),
        ("runs half a circle", 180),
        ("turns one hundred and eighty degrees", None),
        ("turns for 3 seconds", None),
    ],
)
def test_angles(text, degrees):
    assert degrees_in(text) == degrees


@pytest.mark.parametrize(
    ("text", "metres"),
    [
        ("walks 2.5 m", 2.5),
        ("walks 2,5 m", 2.5),
        ("runs ten meters", 10),
        ("walks 10 feet", 3.048),
        ("jumps forward with two feet", None),
        ("walks with his boots 30 cm apart", None),
        ("walks for 2 minutes", None),
    ],
)
def test_distances(text, metres):
    assert metres_in(text) == pytest.approx(metres)
