"""Generate strings that are like real inputs. See docs/how-to/generating.md."""

from abnfc.testgen.samples.choice_counts import ChoiceCounts, learn
from abnfc.testgen.samples.sample_files import SamplesError, read
from abnfc.testgen.samples.sample_style import LearnedStyle

__all__ = ["ChoiceCounts", "LearnedStyle", "SamplesError", "learn", "read"]
