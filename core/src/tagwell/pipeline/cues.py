"""Has moved to the engine."""

import sys
from importlib import import_module

sys.modules[__name__] = import_module("tagwell_engine.pipeline.cues")
