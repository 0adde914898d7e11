-- A host's limits, across all workers. A worker states how many requests it has open, so a repeated
-- call changes nothing, and a dead worker's seats are free once its lease ends.
-- Returns 0 where one more request may start, else the milliseconds to wait.
local gate, workers = KEYS[1], KEYS[2]
local me, open, pause, limit, spacing = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])
local POLL, WISH_LASTS = 5, 100
local time = redis.call("TIME")
local now = time[1] * 1000 + time[2] / 1000

local state, fields = {}, redis.call("HGETALL", gate)
for i = 1, #fields, 2 do
  state[fields[i]] = tonumber(fields[i + 1])
end
local not_before = math.max(state.not_before or 0, pause > 0 and now + pause or 0)
local last_start, wait = state.last_start or 0, 0

if limit > 0 then -- else it only gives a seat back
  local total, sharers, others_wait = open, 1, false
  for _, worker in ipairs(redis.call("ZRANGEBYSCORE", workers, now, "+inf")) do
    local theirs, wishes = state["open:" .. worker] or 0, (state["wish:" .. worker] or 0) > now
    if worker ~= me and (theirs > 0 or wishes) then
      total, sharers, others_wait = total + theirs, sharers + 1, others_wait or wishes
    end
  end
  wait = math.max(math.ceil(math.max(not_before, last_start + spacing) - now), 0)
  if wait == 0 and (total >= limit or (others_wait and open >= math.ceil(limit / sharers))) then
    wait = POLL
  end
  if wait == 0 then
    open, last_start, not_before = open + 1, now, now + spacing
  end
  -- A worker that has its share does not keep the others from theirs.
  local wish = wait > 0 and open < math.ceil(limit / sharers) and now + WISH_LASTS or 0
  redis.call("HSET", gate, "wish:" .. me, wish)
end

redis.call("HSET", gate, "open:" .. me, open, "last_start", last_start, "not_before", not_before)
redis.call("PEXPIRE", gate, ARGV[6])
return wait
