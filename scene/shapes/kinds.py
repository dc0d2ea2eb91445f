"""The kinds of part that a collider is made of, and the numbers in each one's row."""

BOX = 0  # 15: the centre, the half size, and the three unit axes.
CAPSULE = 1  # 7: the ends of the axis, and the radius.
TRIANGLE = 2  # 3: rows in an array of vertices.
