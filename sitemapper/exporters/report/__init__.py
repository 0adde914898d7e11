"""The interactive report: one HTML file that works offline."""

from sitemapper.exporters.report.exporter import ReportExporter

__all__ = ["ReportExporter"]
