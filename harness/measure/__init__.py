"""Physical values, with their uncertainties, from one recording."""

from harness.measure.measurement import Measurement, Value
from harness.measure.start import measure

__all__ = ["Measurement", "Value", "measure"]
