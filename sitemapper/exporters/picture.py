"""The DOT source, drawn by Graphviz."""

import subprocess

from sitemapper.exporters.dot import DotExporter
from sitemapper.model.errors import CrawlError


class SvgExporter(DotExporter):
    output_format = "svg"

    def finish(self) -> None:
        source = "".join(self.source()).encode()
        drawn = subprocess.run(["dot", f"-T{self.output_format}"], input=source, capture_output=True, check=False)
        if drawn.returncode:
            raise CrawlError(f"Graphviz failed: {drawn.stderr.decode(errors='replace').strip()[:200]}")
        self.file.write(drawn.stdout)


class PngExporter(SvgExporter):
    output_format = "png"
