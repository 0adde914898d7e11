"""The project's Scrapy settings. The `site` spider's add-on supplies them in any other project too."""

from sitemapper.options import Options, formats

BOT_NAME = "sitemapper"
SPIDER_MODULES = ["sitemapper.spiders"]
COMMANDS_MODULE = "sitemapper.commands"  # a `crawl` command with exit codes

# Low numbers, so that a pipeline added with a usual one gets finished records.
ITEM_PIPELINES = {
    "sitemapper.pipelines.NormalizePipeline": 10,
    "sitemapper.pipelines.DeduplicatePipeline": 20,
    "sitemapper.pipelines.StorePipeline": 30,
}
CONCURRENT_ITEMS = 1  # Scrapy starts this many tasks for every response
FEED_EXPORTERS = dict(formats.EXPORTERS)
FEED_EXPORT_ENCODING = "utf-8"

USER_AGENT = Options.user_agent
ROBOTSTXT_OBEY = True
ROBOTSTXT_USER_AGENT = "sitemapper"
ROBOTSTXT_PARSER = "sitemapper.extract.robots.RobotsFile"
AUTOTHROTTLE_ENABLED = True
CONCURRENT_REQUESTS_PER_DOMAIN = Options.concurrency
DOWNLOAD_DELAY = Options.delay
DOWNLOAD_DELAY_JITTER = 0  # a delay is a least time, and jitter would undercut it

DOWNLOAD_TIMEOUT = Options.timeout
DOWNLOAD_MAXSIZE = 16 * 2**20
DOWNLOAD_WARNSIZE = 2**40  # a record tells of a page that is too large
DOWNLOAD_FAIL_ON_DATALOSS = False  # a truncated page still has links
DOWNLOAD_VERIFY_CERTIFICATES = True
TWISTED_DNS_RESOLVER = "scrapy.resolver.CachingHostnameResolver"  # the default knows no IPv6
RETRY_TIMES = Options.retries
RETRY_HTTP_CODES = [408, 429, 430, *range(500, 600)]  # 430 is Shopify's rate limit
RETRY_GIVE_UP_LOG_LEVEL = "DEBUG"  # the record says so

# Both listen on a port, and run Python that is sent to it.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

LOG_LEVEL = "WARNING"  # the add-on then lets sitemapper's own INFO lines through
WARN_ON_GENERATOR_RETURN_VALUE = False  # it parses each callback's source
