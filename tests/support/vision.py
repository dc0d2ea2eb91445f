"""How far apart two colours look, with each kind of colour vision."""

import numpy as np
from PIL import ImageColor

# Machado, Oliveira and Fernandes 2009, at full severity, on linear RGB.
VISIONS = {
    "usual": np.eye(3),
    "protan": [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
    "deutan": [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.011820, 0.042940, 0.968881]],
    "tritan": [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.303900]],
}
# Ottosson 2020, Oklab.
_TO_CONES = np.array([[0.41222, 0.53633, 0.05145], [0.21190, 0.68070, 0.10740], [0.08830, 0.28172, 0.62998]])
_TO_LAB = np.array([[0.21045, 0.79362, -0.00407], [1.97800, -2.42859, 0.45059], [0.02590, 0.78277, -0.80868]])
LEAST_APART = 0.07  # In Oklab, where 0.02 is just noticeable.


def as_seen(rgb):
    """(vision, 3) in Oklab."""
    shares = np.array(rgb) / 255
    linear = np.where(shares < 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
    return np.cbrt((np.array(list(VISIONS.values())) @ linear).clip(0, 1) @ _TO_CONES.T) @ _TO_LAB.T


def apart(one, other):
    """The least distance between two colours, over all the visions."""
    one, other = (as_seen(ImageColor.getrgb(color)[:3]) for color in (one, other))
    return np.linalg.norm(one - other, axis=1).min()
