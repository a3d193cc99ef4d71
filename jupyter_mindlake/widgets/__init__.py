"""Widgets for notebooks. A click opens the source, and `selection` gives the chosen rows."""

from jupyter_mindlake.widgets.explorer import SearchExplorer
from jupyter_mindlake.widgets.gallery import Gallery
from jupyter_mindlake.widgets.graph import LineageGraph
from jupyter_mindlake.widgets.metrics_chart import MetricsChart
from jupyter_mindlake.widgets.note_map import NoteMap
from jupyter_mindlake.widgets.timeline import Timeline

__all__ = ["Gallery", "LineageGraph", "MetricsChart", "NoteMap", "SearchExplorer", "Timeline"]
