-- One round trip of a worker: store its visits, offer tasks, stay alive, take tasks, read what is new.
-- It is safe to repeat, since a reply can be lost.
local tasks, seen, log, cookies, workers, fetchers, finished = unpack(KEYS)
local ask = cjson.decode(ARGV[1]) -- the visits follow, in the order of ask.done

-- A write comes first, so that a replica which lacks the job says that it is a replica.
redis.call("ZREM", workers, ask.worker)
local lifetime = redis.call("PTTL", tasks)
if lifetime == -2 then
  return redis.error_reply("the job is no longer there")
end

local function is_after(first, second) -- of two ids in a stream
  local time, number = string.match(first, "(%d+)-(%d+)")
  local other_time, other_number = string.match(second, "(%d+)-(%d+)")
  return time == other_time and tonumber(number) > tonumber(other_number) or tonumber(time) > tonumber(other_time)
end

-- Acknowledged and stored in one step. Where two workers made the same visit, the first counts.
for i, done in ipairs(ask.done) do
  local task, identity = unpack(done)
  if task == "" then
    redis.call("XADD", log, "*", "visit", ARGV[i + 1])
  elseif redis.call("XACK", tasks, "workers", task) == 1 then
    redis.call("XDEL", tasks, task)
    redis.call("HSET", seen, identity, redis.call("XADD", log, "*", "visit", ARGV[i + 1]))
  end
end
if ask.cookies ~= "" then
  redis.call("XADD", cookies, "*", "sealed", ask.cookies)
end

-- `seen` has each task's place in the log, or "" while it is open. A collector that has read that far and
-- still offers the task wants it once more, as after a cookie bounce or a passing failure.
for _, offer in ipairs(ask.offers) do
  local answer = redis.call("HGET", seen, offer[1])
  if not answer or (answer ~= "" and not is_after(answer, ask.log_cursor)) then
    redis.call("HSET", seen, offer[1], "")
    redis.call("XADD", tasks, "*", "task", offer[2])
  end
end

local time = redis.call("TIME")
local now = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call("ZADD", workers, now + ask.lease, ask.worker)
if ask.fetch_only then
  redis.call("ZADD", fetchers, now + ask.lease, ask.worker)
end
for _, task in ipairs(ask.holding) do
  redis.call("XCLAIM", tasks, "workers", ask.worker, 0, task, "IDLE", ask.idle, "JUSTID")
end

-- While there are workers that only fetch, the others keep their time for collecting.
local fetching = redis.call("ZCOUNT", fetchers, now, "+inf")
local room = (ask.fetch_only or fetching == 0) and ask.room or 0
local taken = {}
if room > 0 and ask.rescue then
  taken = redis.call("XAUTOCLAIM", tasks, "workers", ask.worker, ask.lease, "0", "COUNT", 1000, "JUSTID")[2]
  for i, task in ipairs(taken) do
    taken[i] = redis.call("XRANGE", tasks, task, task)[1]
  end
end
if room > #taken then
  local fresh = redis.call("XREADGROUP", "GROUP", "workers", ask.worker, "COUNT", room - #taken, "STREAMS", tasks, ">")
  for _, task in ipairs(fresh and fresh[1][2] or {}) do
    table.insert(taken, task)
  end
end

if lifetime > 0 then -- the job is finished or provisional, and leaves no key behind
  for _, key in ipairs(KEYS) do
    redis.call("PEXPIRE", key, lifetime)
  end
end

-- Read last, so that a worker always knows the visit and the cookies that led to a task.
return {
  taken,
  ask.fetch_only and {} or redis.call("XRANGE", log, "(" .. ask.log_cursor, "+", "COUNT", ask.batch),
  redis.call("XRANGE", cookies, "(" .. ask.cookie_cursor, "+", "COUNT", ask.batch),
  redis.call("ZCOUNT", workers, now, "+inf") - fetching,
  redis.call("EXISTS", finished),
}
