"""A Detoxifier of fixed rules, so that these tests know every answer and need no model.

As a script it runs a dump, and at a chosen post either waits to be killed or finds the disk full.
"""

import sys
import time
from dataclasses import replace
from itertools import islice

from tameez.batch.files import run_dump
from tameez.pipeline.result import Result
from tameez.text.edits import Edit, apply_edits


class StandIn:
    labels = ("offensive", "threat")

    def __init__(self, digest="one"):
        self.digest = digest
        self.scored = 0

    def describe(self):
        return {"classifier": {"name": "stand-in", "digest": self.digest}, "labels": self.labels}

    def detox_many(self, texts):
        numbered = enumerate(texts)
        while batch := list(islice(numbered, 8)):  # Read ahead, as batching models do.
            self.scored += len(batch)
            yield from (self._detox(str(position), text) for position, text in batch)

    def classify_many(self, texts):
        for result in self.detox_many(texts):
            if result.flags:
                result = replace(result, status="flagged", reason=None)
            yield replace(result, output=None, edits=[])

    def _detox(self, post_id, text):
        result = Result(id=post_id, text=text, script="latin", status="skipped", reason="empty")
        if not text or not text.strip():
            return result
        scores = {"offensive": 0.9 if "damn " in text else 0.1, "threat": 0.8 if "or else" in text else 0.2}
        result = replace(result, scores=scores, flags=[label for label in scores if scores[label] > 0.5])
        if "threat" in result.flags:
            return replace(result, status="withheld", reason="threat")
        edits = [Edit(text.index("damn "), text.index("damn ") + 5, "")] if result.flags else []
        status = "rewritten" if edits else "clean"
        return replace(result, status=status, output=apply_edits(text, edits), edits=edits, reason=None)


def main(dump, output, fault, fault_stage, fault_post):
    def progress(stage, done, share):
        if (stage, done) != (fault_stage, int(fault_post)):
            return
        if fault == "full disk":
            import resource

            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        else:
            print("waiting", flush=True)
            time.sleep(120)

    run_dump(StandIn(), dump, output, progress=progress, warn=lambda message: None)


if __name__ == "__main__":
    main(*sys.argv[1:])
