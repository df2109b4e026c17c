"""What all the namespaces of an open store share."""

from tagwell_engine.pipeline.pipeline import Pipeline
from tagwell_engine.store.storage import Storage
from tagwell_engine.upkeep.background import Worker
from tagwell_engine.upkeep.drift import Drift
from tagwell_engine.writing.traffic import Traffic

STUCK_SECONDS = 15


class Runtime:
    def __init__(self, storage: Storage, pipeline: Pipeline, *, chose_profile: bool) -> None:
        self.storage = storage
        self.pipeline = pipeline
        self.chose_profile = chose_profile
        """Whether the caller named the profile, rather than took the store's own."""
        self.traffic = Traffic()
        self.worker = Worker(storage, pipeline, self.traffic)
        self.drift = Drift(storage, pipeline)

    def problems(self, *, stuck_calls: bool) -> list[str]:
        problems = [self.drift.problem] if self.drift.problem else []
        if stuck_calls and (stuck := self.traffic.count_stuck(STUCK_SECONDS)):
            problems.append(
                f"calls that have waited over {STUCK_SECONDS} s for a plugin or a lock: {stuck}"
            )
        return problems

    def close(self) -> None:
        self.worker.stop()
        self.storage.close()
