-- A host's limits, across all workers. A worker states how many requests it has open, so a repeated
-- call changes nothing, and a dead worker's slots are free once its lease ends.
-- Returns how many of the wanted requests may start, and the milliseconds after which to ask for more.
local limiter, workers = KEYS[1], KEYS[2]
local me, open, pause, wanted = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local limit, spacing, lifetime, wish_lasts = tonumber(ARGV[5]), tonumber(ARGV[6]), ARGV[7], tonumber(ARGV[8])
-- A worker that has its share polls slowly: it also asks whenever one of its own requests ends.
local POLL, SLOW_POLL = 5, 50
local time = redis.call("TIME")
local now = time[1] * 1000 + time[2] / 1000

local state, fields = {}, redis.call("HGETALL", limiter)
for i = 1, #fields, 2 do
  state[fields[i]] = tonumber(fields[i + 1])
end
local not_before = math.max(state.not_before or 0, pause > 0 and now + pause or 0)
local last_start, granted, wait = state.last_start or 0, 0, 0

if wanted > 0 then -- else it only gives slots back
  local taken, sharers, others_wait = open, 1, false
  for _, worker in ipairs(redis.call("ZRANGEBYSCORE", workers, now, "+inf")) do
    local theirs, wishes = state["open:" .. worker] or 0, (state["wish:" .. worker] or 0) > now
    if worker ~= me and (theirs > 0 or wishes) then
      taken, sharers, others_wait = taken + theirs, sharers + 1, others_wait or wishes
    end
  end
  local share = math.ceil(limit / sharers)
  local room = limit - taken
  if others_wait then
    room = math.min(room, share - open)
  end
  wait = math.max(math.ceil(math.max(not_before, last_start + spacing) - now), 0)
  if wait == 0 then
    granted = math.max(math.min(room, spacing > 0 and 1 or wanted), 0)
    open = open + granted
    if granted > 0 then
      last_start, not_before = now, now + spacing
    end
    if granted >= room then -- none is left
      wait = open < share and POLL or SLOW_POLL
    end
  end
  -- A worker that has its share does not keep the others from theirs.
  local is_short = granted < wanted and open < share
  redis.call("HSET", limiter, "wish:" .. me, is_short and now + wish_lasts or 0)
end

redis.call("HSET", limiter, "open:" .. me, open, "last_start", last_start, "not_before", not_before)
redis.call("PEXPIRE", limiter, lifetime)
return { granted, wait }
