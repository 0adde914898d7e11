-- Format version 3, for SQLite 3.34 or later. A change here needs a new version and a step in upgrade.py.
-- The views are public, and docs/crawl-file.md describes them. The tables are not.

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    plan TEXT NOT NULL,                     -- JSON: the options that shape the map
    start TEXT NOT NULL,                    -- after any fall back to http
    twin INTEGER NOT NULL DEFAULT 0,        -- the start URL moved to its www twin
    by_level INTEGER NOT NULL DEFAULT 0,    -- each level is finished before the next
    began TEXT NOT NULL,
    seconds REAL NOT NULL DEFAULT 0,
    ended INTEGER NOT NULL DEFAULT 0,       -- 1 for the first crawl to end, 2 for the next, and so on
    paused INTEGER NOT NULL DEFAULT 0       -- max_time stopped it, and not a crash or a signal
);

-- Each URL is spelled once. Elsewhere a column that names one holds its id.
CREATE TABLE urls (id INTEGER PRIMARY KEY, url TEXT NOT NULL UNIQUE);

-- The facts: what a response showed. Crawls that saw the same share the row.
CREATE TABLE readings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest INTEGER NOT NULL,                -- of facts and targets
    link_set INTEGER,                       -- the reading whose references it shares, if not its own
    link_digest INTEGER NOT NULL,
    -- For the views; facts has them too.
    status INTEGER, outcome TEXT NOT NULL, reason TEXT, redirect_to TEXT, body_digest TEXT, content_type TEXT,
    title TEXT, noindex INTEGER, last_modified TEXT, size INTEGER, rendered INTEGER, description TEXT, h1 TEXT, lang TEXT,
    is_transient INTEGER NOT NULL,
    facts TEXT NOT NULL,                    -- JSON
    targets BLOB NOT NULL                   -- its references folded, packed so that a page is one read
);

CREATE TABLE refs (
    link_set INTEGER NOT NULL,
    position INTEGER NOT NULL,
    target INTEGER NOT NULL,
    href TEXT NOT NULL, text TEXT NOT NULL, rel TEXT NOT NULL, region TEXT NOT NULL, role TEXT NOT NULL,
    ignored INTEGER NOT NULL,
    PRIMARY KEY (link_set, position)
) WITHOUT ROWID;

CREATE TABLE visits (
    run INTEGER NOT NULL,
    url INTEGER NOT NULL,
    kind INTEGER NOT NULL,
    reading INTEGER NOT NULL,
    elapsed_ms INTEGER,
    owes_items INTEGER NOT NULL DEFAULT 0,  -- a user's callback ran, and no output has been written since
    rule_failed INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (run, url, kind)
) WITHOUT ROWID;

-- The frontier: every URL discovered, as model/queued_url.py describes. It can be rebuilt from the visits.
CREATE TABLE queue (
    run INTEGER NOT NULL,
    url INTEGER NOT NULL,
    kind INTEGER NOT NULL,
    lane TEXT NOT NULL,                     -- the host; support files share one lane
    state INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    hops INTEGER NOT NULL,
    chain INTEGER NOT NULL,
    rule INTEGER NOT NULL,
    listed INTEGER NOT NULL,
    again INTEGER NOT NULL,
    PRIMARY KEY (run, url, kind)
) WITHOUT ROWID;
CREATE INDEX ready_entries ON queue (run, lane, rank) WHERE state = 1;
CREATE INDEX deferred_entries ON queue (run, rank) WHERE state = 2;

-- Which folders have a page with which deepening relative links.
CREATE TABLE shapes (
    run INTEGER NOT NULL,
    shape TEXT NOT NULL,
    folder TEXT NOT NULL,
    PRIMARY KEY (run, shape, folder)
) WITHOUT ROWID;

-- What the user said of the site: its traffic and its segments.
CREATE TABLE annotations (run INTEGER NOT NULL, name TEXT NOT NULL, json BLOB NOT NULL, PRIMARY KEY (run, name));

-- A folder's URLs that forgot its base path, and so are in scope though they are outside it.
CREATE TABLE strays (
    run INTEGER NOT NULL,
    url TEXT NOT NULL,
    PRIMARY KEY (run, url)
) WITHOUT ROWID;

-- Kept pages. Each part is a blob, and equal blobs are one. The search index adds tables named search_*.
CREATE TABLE kept (
    run INTEGER NOT NULL,
    url INTEGER NOT NULL,
    headers INTEGER NOT NULL,               -- msgpack
    body INTEGER NOT NULL,                  -- zstd
    dom INTEGER,                            -- zstd
    PRIMARY KEY (run, url)
) WITHOUT ROWID;
CREATE TABLE blobs (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, data BLOB NOT NULL);

-- What is computed from a whole crawl. It is written when the crawl ends, for the views.
CREATE TABLE records (
    run INTEGER NOT NULL,
    url INTEGER NOT NULL,
    kind INTEGER NOT NULL,
    reason TEXT, depth INTEGER, parent INTEGER, inlinks INTEGER, "references" INTEGER, redirect_to INTEGER,
    duplicate_of INTEGER, canonical INTEGER, in_sitemap INTEGER, indexability INTEGER, up INTEGER, link_score INTEGER,
    word_count INTEGER, near_duplicate_of INTEGER, segment TEXT,
    PRIMARY KEY (run, url)
) WITHOUT ROWID;

CREATE TABLE aliases (
    run INTEGER NOT NULL,
    alias INTEGER NOT NULL,
    kept INTEGER NOT NULL,
    PRIMARY KEY (run, alias)
) WITHOUT ROWID;

CREATE TABLE extracted_values (run INTEGER NOT NULL, url INTEGER NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL);

CREATE VIEW extracted AS
SELECT u.url, name, value
FROM extracted_values e
JOIN urls u ON u.id = e.url
WHERE e.run = (SELECT id FROM runs WHERE ended ORDER BY ended DESC LIMIT 1);

CREATE VIEW crawls AS SELECT id, start, began, seconds, ended > 0 AS ended FROM runs;

CREATE VIEW pages AS
SELECT
    u.url,
    CASE r.kind WHEN 0 THEN 'page' WHEN 1 THEN 'asset' ELSE 'external' END AS kind,
    f.status, f.outcome, r.reason, f.content_type, f.title, r.depth,
    (SELECT url FROM urls WHERE id = r.parent) AS parent,
    r.inlinks, r."references",
    (SELECT url FROM urls WHERE id = r.redirect_to) AS redirect_to,
    (SELECT url FROM urls WHERE id = r.duplicate_of) AS duplicate_of,
    (SELECT url FROM urls WHERE id = r.canonical) AS canonical,
    f.noindex, r.in_sitemap, f.last_modified, f.size, v.elapsed_ms, f.rendered, f.description, f.h1, f.lang,
    CASE r.indexability WHEN 0 THEN 'indexable' WHEN 1 THEN 'noindex' WHEN 2 THEN 'canonicalised'
        WHEN 3 THEN 'redirect' WHEN 4 THEN 'error' WHEN 5 THEN 'robots' END AS indexability,
    (SELECT url FROM urls WHERE id = r.up) AS up,
    r.link_score, r.word_count,
    (SELECT url FROM urls WHERE id = r.near_duplicate_of) AS near_duplicate_of,
    r.segment
FROM records r
JOIN urls u ON u.id = r.url
JOIN visits v ON v.run = r.run AND v.url = r.url AND v.kind = r.kind
JOIN readings f ON f.id = v.reading
WHERE r.run = (SELECT id FROM runs WHERE ended ORDER BY ended DESC LIMIT 1);

CREATE VIEW links AS
SELECT
    s.url AS source, t.url AS target, nullif(l.href, '') AS href, l.text, nullif(l.rel, '') AS rel,
    nullif(l.region, '') AS region, l.role
FROM records r
JOIN urls s ON s.id = r.url
JOIN visits v ON v.run = r.run AND v.url = r.url AND v.kind = r.kind
JOIN readings f ON f.id = v.reading
JOIN refs l ON l.link_set = coalesce(f.link_set, f.id)
LEFT JOIN aliases a ON a.run = r.run AND a.alias = l.target AND l.role = 'link'
JOIN urls t ON t.id = coalesce(a.kept, l.target)
WHERE r.run = (SELECT id FROM runs WHERE ended ORDER BY ended DESC LIMIT 1)
    AND l.role IN ('link', 'stylesheet', 'script', 'media', 'other');

CREATE VIEW history AS
SELECT r.run AS crawl, u.url, f.status, f.outcome, f.title, r.depth, r.inlinks
FROM records r
JOIN urls u ON u.id = r.url
JOIN visits v ON v.run = r.run AND v.url = r.url AND v.kind = r.kind
JOIN readings f ON f.id = v.reading;
