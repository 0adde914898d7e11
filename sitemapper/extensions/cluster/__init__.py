"""Several workers on one crawl, through Redis. Imported only when `redis` is given.

Redis holds a stream of tasks, a table of all tasks ever offered, and a log of visits. Every worker
applies the whole log, in order, to its own crawl file. The frontier is a function of the visits, so
all workers agree on what comes next and on when the job is over, and none has to lead.
"""
