"""A stand-in that other processes can import, that is slow enough for them to help, and that can die."""

import os
import time
from pathlib import Path

import psutil
from stand_in import StandIn

from tameez.errors import TameezError


class Mortal(StandIn):
    """Leaves in `notes` a file for each process that loads it and for each that scores a post.

    Its first copies to score a post die there, `deaths` of them, or all raise if `raises` is set.
    A copy scores nothing until `quorum` copies are loaded.
    """

    def __init__(self, notes, deaths=0, raises=False, quorum=0):
        super().__init__()
        self.notes, self.deaths, self.raises = Path(notes), deaths, raises
        self.home, self.quorum = os.getpid(), quorum
        self.notes.mkdir(exist_ok=True)

    def __setstate__(self, state):
        self.__dict__.update(state)
        with (self.notes / f"loaded-{os.getpid()}").open("a") as note:
            note.write(".")

    def describe(self):
        return super().describe() | {
            "changed": (self.notes / "changed").exists() and self.home != os.getpid()
        }

    def pids(self, kind):
        return [int(path.name.partition("-")[2]) for path in self.notes.glob(f"{kind}-*")]

    def _detox(self, post_id, text):
        if os.getpid() == self.home:
            # However slow the machine, posts are left for the workers when they come.
            time.sleep(0.0002 if self.pids("scored") else 0.01)
        else:
            time.sleep(0.002)
            deadline = time.monotonic() + 120
            while len(self.pids("loaded")) < self.quorum:
                assert time.monotonic() < deadline
                time.sleep(0.05)
            if self.raises:
                (self.notes / f"scored-{os.getpid()}").touch()
                raise TameezError("Only a worker raises this.")
            if len(self.pids("died")) < self.deaths:
                (self.notes / f"died-{os.getpid()}").touch()
                psutil.Process().kill()
            (self.notes / f"scored-{os.getpid()}").touch()
        return super()._detox(post_id, text)
