local positive = { {{- checks.positive -}} }
local faults = { {{- checks.faults -}} }
local status = obj.status or {}
local failures, waits = {}, {}

local function among(types, condition)
  for _, name in ipairs(types) do
    if condition.type == name then return true end
  end
  return false
end

local function is_current(condition)
  return condition.observedGeneration == nil or condition.observedGeneration == obj.metadata.generation
end

local function is_fresh(entry)
  for _, c in ipairs(entry.conditions or {}) do
    if not is_current(c) then return false end
  end
  return true
end

local function judge(ref, entry, required)
  local present = {}
  for _, c in ipairs(entry.conditions or {}) do
    present[c.type] = true
    local words = ref.name .. ': ' .. c.type .. '=' .. c.status .. ': ' .. (c.message or c.reason or '')
    if not is_current(c) then
      table.insert(waits, ref.name .. ': ' .. c.type .. ' is about another generation')
    elseif (among(positive, c) and c.status == 'False') or (among(faults, c) and c.status == 'True') then
      table.insert(failures, words)
    elseif among(positive, c) and c.status ~= 'True' then
      table.insert(waits, words)
    end
  end
  for _, name in ipairs(required) do
    if not present[name] then table.insert(waits, ref.name .. ': no ' .. name .. ' condition yet') end
  end
end

local function health()
  if #failures > 0 then return {status = 'Degraded', message = failures[1]} end
  if #waits > 0 then return {status = 'Progressing', message = waits[1]} end
  return {status = 'Healthy', message = 'Accepted'}
end
