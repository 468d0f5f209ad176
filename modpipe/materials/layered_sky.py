"""A sky whose picture has two layers side by side, which are drawn on a flattened dome."""

from modpipe.images.picture import Picture

REPEATS = 378 / 128  # of a layer, from the zenith to the horizon
FLATTENING = 3


def merged_layers(picture: Picture) -> Picture:
    """The left half lies over the right half, and is open where it is black or see-through."""
    import numpy as np

    half, pixels = max(1, picture.width // 2), np.asarray(picture.image("RGBA"))
    front, back = pixels[:, :half], pixels[:, -half:]
    is_cloud = front[..., :3].any(axis=2, keepdims=True) & (front[..., 3:] > 127)
    return Picture("RGB", half, picture.height, np.where(is_cloud, front, back)[..., :3].tobytes())
