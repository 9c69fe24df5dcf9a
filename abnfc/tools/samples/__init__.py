"""Generate strings that are like real inputs. See docs/generating.md."""

from abnfc.tools.samples.learning import Habits, learn
from abnfc.tools.samples.reading import SamplesError, read
from abnfc.tools.samples.style import LearnedStyle

__all__ = ["Habits", "LearnedStyle", "SamplesError", "learn", "read"]
