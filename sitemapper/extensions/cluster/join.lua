-- Join the unfinished job of this name, or begin one. Returns its id and its terms.
local job, new_id, terms, prefix = KEYS[1], ARGV[1], ARGV[2], ARGV[3]

if redis.call("EXISTS", job) == 0 or redis.call("HEXISTS", job, "finished") == 1 then
  redis.call("DEL", job)
  redis.call("HSET", job, "id", new_id, "terms", terms)
  redis.call("XGROUP", "CREATE", prefix .. new_id .. ":tasks", "workers", "0", "MKSTREAM")
end
return redis.call("HMGET", job, "id", "terms")
