"""The interactive report: one HTML file that works offline."""

from sitemapper.exporters.report.exporter import ReportExporter, write_report

__all__ = ["ReportExporter", "write_report"]
