"""Where links lead. That decides what is trusted, and can change while listings and stamps stay the same."""

import os
from collections.abc import Iterable

from modpipe.files.disk import Disk


def followed_links(disks: Iterable[Disk]) -> dict[str, str]:
    """The real path of each link that was read or listed."""
    return {
        link: os.path.realpath(link)
        for disk in disks
        for folder, listing in list(disk.listings.items())  # the preview's threads may add to them
        for name in listing.links
        if (link := os.path.join(folder, name)) in disk.stamps or link in disk.listings
    }


def any_retargeted(links: dict[str, str]) -> bool:
    return any(os.path.realpath(link) != target for link, target in links.items())
