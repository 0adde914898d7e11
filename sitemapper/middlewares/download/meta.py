"""Keys of Request.meta that several components use."""

QUEUED_URL = "queued_url"  # on a request that the frontier asked for
EARLIER = "earlier"  # the last crawl's visit, on a conditional request
RENDERING = "rendering"
SUBREQUEST = "subrequest"  # on a request that a rendered page made
OWN_COOKIES = "own_cookies"  # a list that several requests share, of the cookies that last only for them
SENT_AT = "sent_at"  # by the monotonic clock
ELAPSED = "elapsed"
IS_PROBE = "is_probe"  # it asks whether a host is down
WANTS_ROBOTS_FILE = "wants_robots_file"  # answer with the file, which is fetched once
