-- Format version 1. A change here needs a new version and a migration in database.py.

-- A file holds the last crawl that ended, and at most one that has not.
CREATE TABLE IF NOT EXISTS runs (
    id INTEGER PRIMARY KEY,
    plan TEXT NOT NULL,                     -- JSON: the options that shape the map
    start TEXT NOT NULL,                    -- after any fall back to http
    twin INTEGER NOT NULL DEFAULT 0,        -- the start URL moved to its www twin
    by_level INTEGER NOT NULL DEFAULT 0,    -- each level is finished before the next
    began TEXT NOT NULL,
    seconds REAL NOT NULL DEFAULT 0,
    ended INTEGER NOT NULL DEFAULT 0
);

-- The facts: what each request showed.
CREATE TABLE IF NOT EXISTS visits (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    url TEXT NOT NULL,
    kind INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    reason TEXT,
    redirect_to TEXT,
    digest TEXT,
    facts BLOB NOT NULL,                    -- a Visit, as zlib-compressed JSON
    UNIQUE (run, url, kind)
);

-- The frontier: every URL discovered. It can be rebuilt from the visits.
CREATE TABLE IF NOT EXISTS urls (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    url TEXT NOT NULL,
    support INTEGER NOT NULL,               -- robots.txt, sitemaps and probes are no records
    kind INTEGER NOT NULL,
    lane TEXT NOT NULL,                     -- the host; support files share one lane
    state INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    hops INTEGER NOT NULL,
    chain INTEGER NOT NULL,
    rule INTEGER NOT NULL,
    listed INTEGER NOT NULL,                -- by a sitemap
    again INTEGER NOT NULL DEFAULT 0,       -- requested once more, after a cookie bounce
    UNIQUE (run, url, support)
);
CREATE INDEX IF NOT EXISTS ready_urls ON urls (run, lane, rank) WHERE state = 1;
CREATE INDEX IF NOT EXISTS held_urls ON urls (run, rank, url) WHERE state = 2;

-- Which folders have a page with which deepening relative links.
CREATE TABLE IF NOT EXISTS shapes (
    run INTEGER NOT NULL,
    shape TEXT NOT NULL,
    folder TEXT NOT NULL,
    PRIMARY KEY (run, shape, folder)
) WITHOUT ROWID;
