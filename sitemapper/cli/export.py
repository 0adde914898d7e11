"""Write a crawl file's map in any format, with no request sent.

examples:
  sitemapper export site.db -o map.html -o sitemap.xml
  sitemapper export site.db -o -:jsonl --skipped
"""

import argparse
from pathlib import Path

from sitemapper import formats
from sitemapper.cli import flags
from sitemapper.errors import Exit, UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="CRAWL.db", help="a crawl file, finished or not")
    flags.add_output_flags(parser)
    flags.add_option(parser, "skipped")
    flags.add_option(parser, "all_edges")
    parser.add_argument("-q", "--quiet", action="store_true", help="show only warnings and errors")


def run(arguments: argparse.Namespace) -> Exit:
    from scrapy.utils.misc import load_object

    from sitemapper.cli.reading import fail, note, open_map
    from sitemapper.exporters.base import Context, MapExporter
    from sitemapper.output import OutputFile, check_writable

    outputs = [(None if name == "-" else Path(name), chosen) for name, chosen in flags.outputs(arguments)]
    for path, chosen in outputs:
        formats.check_tools(str(path or "stdout"), chosen)
        if path and path.resolve() == Path(arguments.file).resolve():
            raise UsageError(f"{path}: the output would replace the crawl file")
        if path:
            check_writable(path)
    with open_map(arguments.file) as site_map:
        context = Context(lambda: site_map, fail, all_edges=bool(arguments.all_edges))
        files, exporters = [OutputFile(path, fail) for path, _ in outputs], []
        for file, (_, chosen) in zip(files, outputs, strict=True):
            exporter = load_object(formats.EXPORTERS[chosen])
            more = {"context": context} if issubclass(exporter, MapExporter) else {}
            exporters.append(exporter(file, encoding="utf-8", indent=arguments.indent, **more))
            exporters[-1].start_exporting()
        for record in site_map.records(skipped=bool(arguments.skipped)):
            for exporter in exporters:
                exporter.export_item(record)
        for exporter in exporters:
            exporter.finish_exporting()
        if not site_map.totals.complete:
            note(f"The map is partial. Skipped: {site_map.totals.describe_skipped()}")
    for file in files:
        file.publish()
        if file.path and not arguments.quiet:
            note(f"Wrote {file.name}")
    return Exit.DONE
