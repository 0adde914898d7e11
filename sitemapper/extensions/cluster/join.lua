-- Join the unfinished job of this name, or begin one. Returns its id, its terms and its age in seconds.
-- A job that a fetch-only worker begins is provisional until a collector joins: it expires, and yields to other terms.
local job, new_id, terms, lifetime = KEYS[1], ARGV[1], ARGV[2], tonumber(ARGV[3])
local is_check, lease = ARGV[4] == "1", tonumber(ARGV[5])
local is_collector, now = lifetime == 0, redis.call("TIME")[1]
local id, agreed, finished, provisional = unpack(redis.call("HMGET", job, "id", "terms", "finished", "provisional"))

local function key(part)
  return job .. ":" .. id .. ":" .. part
end

if provisional and terms ~= agreed then
  if is_collector or redis.call("ZCOUNT", key("fetchers"), now * 1000, "+inf") == 0 then
    redis.call("DEL", key("tasks"))
    id = nil
  end
end
-- A check judges the site as it is now, so it does not resume a job whose workers crashed or were stopped.
if id and is_check and is_collector and not provisional then
  local joined, paused = unpack(redis.call("HMGET", job, "joined", "paused"))
  local fetchers = redis.call("ZCOUNT", key("fetchers"), now * 1000, "+inf")
  local has_collector = redis.call("ZCOUNT", key("workers"), now * 1000, "+inf") > fetchers
  if not (has_collector or paused or (joined and now - joined < lease)) then
    for _, part in ipairs({ "tasks", "seen", "log", "cookies", "workers", "fetchers" }) do
      redis.call("UNLINK", key(part))
    end
    id = nil
  end
end
if not id or finished then
  id = new_id
  redis.call("DEL", job)
  redis.call("HSET", job, "id", id, "terms", terms, "begun", now, "provisional", 1)
  redis.call("XGROUP", "CREATE", key("tasks"), "workers", "0", "MKSTREAM")
end
if redis.call("HEXISTS", job, "provisional") == 1 then
  for _, name in ipairs({ job, key("tasks"), key("workers"), key("fetchers"), key("cookies") }) do
    if is_collector then
      redis.call("PERSIST", name)
    else
      redis.call("EXPIRE", name, lifetime)
    end
  end
  if is_collector then
    redis.call("HDEL", job, "provisional")
    redis.call("HSET", job, "begun", now)
  end
end
if is_collector then
  redis.call("HDEL", job, "paused")
  redis.call("HSET", job, "joined", now) -- it counts as alive until its first exchange
end
return { id, redis.call("HGET", job, "terms"), now - (redis.call("HGET", job, "begun") or now) }
