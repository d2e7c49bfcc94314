-- Turns Lua 5.2 into the environment that Karmada's scripts expect: Lua 5.1 with goto.
local open_kube, as_text, is_for_argo_cd = ...

local error, ipairs, select, tonumber, type = error, ipairs, select, tonumber, type
local rawset, setmetatable = rawset, setmetatable
local raw_next, raw_pcall, raw_tostring = next, pcall, tostring
local find, format, sub = string.find, string.format, string.sub
local insert, remove, sort, unpack = table.insert, table.remove, table.sort, table.unpack
local floor = math.floor

-- What Karmada withholds, and what only Lua 5.2 has.

for _, name in ipairs {
  "collectgarbage", "dofile", "getfenv", "getmetatable", "load", "loadfile", "loadstring",
  "module", "newproxy", "rawequal", "rawget", "rawset", "setfenv", "setmetatable",
} do
  _G[name] = function() error(name .. " is not available to scripts", 2) end
end
string.dump, string.gsub, string.rep = nil, nil, nil
rawlen, table.pack, table.unpack = nil, nil, nil

-- Standard output carries the plugin's own data.
function print() end

local modules = { _G = _G, math = math, os = os, string = string, table = table }
function require(name)
  if name == "kube" and not modules.kube then modules.kube = open_kube() end
  return modules[name] or error("module " .. raw_tostring(name) .. " not found", 2)
end

-- Errors. A script cannot catch its way past a limit.

local function caught(ok, ...)
  if ok then return true, ... end
  local problem = as_text((...))
  if problem == "not enough memory" then error(problem, 0) end
  return false, problem
end

local function protected(...) return caught(raw_pcall(...)) end
pcall = protected

-- Lua would run the handler inside the failing hook, where nothing counts its time.
function xpcall(body, handler)
  local function handle(ok, ...)
    if ok then return true, ... end
    return false, (handler(...))
  end
  return handle(protected(body))
end

-- Iteration. Lua's order changes from state to state, and so would a list built from it. Here
-- numbers come first, then the other keys in the order of arrival where that is known, else sorted.

local arrivals, clock = setmetatable({}, { __mode = "k" }), 0
local records_arrivals = {
  __newindex = function(t, key, value)
    rawset(t, key, value)
    if value == nil or type(key) == "number" then return end
    local arrival = arrivals[t] or {}
    clock = clock + 1
    arrivals[t], arrival[key] = arrival, arrival[key] or clock
  end,
}

-- ordering.rs passes each `{}` of a script through this.
function __ordered(t) return setmetatable(t, records_arrivals) end

local function sorted(a, b)
  local kind = type(a)
  if kind ~= type(b) then return kind < type(b) end
  if kind == "number" or kind == "string" then return a < b end
  return raw_tostring(a) < raw_tostring(b)
end

local function order_of(t)
  local arrival = arrivals[t]
  if not arrival then return sorted end
  return function(a, b)
    if arrival[a] == arrival[b] then return sorted(a, b) end
    return (arrival[a] or 0) < (arrival[b] or 0)
  end
end

local function expect_table(value, name)
  if type(value) ~= "table" then
    error(format("bad argument #1 to '%s' (table expected, got %s)", name, type(value)), 3)
  end
end

function pairs(t)
  expect_table(t, "pairs")
  local keys, count, is_list = {}, 0, true
  for key in raw_next, t do count = count + 1; keys[count] = key; is_list = is_list and key == count end
  if not is_list then sort(keys, order_of(t)) end
  local index = 0
  return function()
    while index < count do
      index = index + 1
      local key = keys[index]
      if t[key] ~= nil then return key, t[key] end
    end
  end, t, nil
end

function next(t, previous)
  expect_table(t, "next")
  local before, least = order_of(t), nil
  for key in raw_next, t do
    if (previous == nil or before(previous, key)) and (least == nil or before(key, least)) then least = key end
  end
  if least == nil then return nil end
  return least, t[least]
end

-- Tables.

_G.unpack = unpack

function table.getn(t) return #t end

function table.maxn(t)
  local most = 0
  for key in raw_next, t do
    if type(key) == "number" and key > most then most = key end
  end
  return most
end

-- Lua 5.1 allows a position outside the list.
function table.insert(t, ...)
  local position, value = ...
  if select("#", ...) == 2 and type(position) == "number" and (position < 1 or position > #t) then
    t[position] = value
  else
    insert(t, ...)
  end
end

function table.remove(t, position)
  if type(position) == "number" and (position < 1 or position > #t) then return nil end
  return remove(t, position)
end

-- Each comparison passes through Lua code, so that its time is counted.
function table.sort(t, less)
  sort(t, less and function(a, b) return less(a, b) end or function(a, b) return a < b end)
end

-- Strings.

local function captures(text, first, last, ...)
  if not first then return nil end
  if select("#", ...) == 0 then return sub(text, first, last) end
  return ...
end

function string.match(text, pattern, from)
  return captures(text, find(text, pattern, from))
end

function string.gmatch(text, pattern)
  local from, length = 1, #sub(text, 1)
  if sub(pattern, 1, 1) == "^" then pattern = "%" .. pattern end
  local function advance(first, last, ...)
    if first then from = last < first and first + 1 or last + 1 end
    return captures(text, first, last, ...)
  end
  return function()
    if from <= length + 1 then return advance(find(text, pattern, from)) end
  end
end
string.gfind = string.gmatch

-- Argo CD has these two. Lua's own could run for long where nothing counts their time.
if is_for_argo_cd then
  local concat = table.concat

  function string.rep(text, times)
    local parts = {}
    for index = 1, times do parts[index] = text end
    return concat(parts)
  end

  local function expand(template, whole, found)
    local parts = {}
    for plain, escaped in string.gmatch(template, "([^%%]*)%%?(.?)") do
      local number = tonumber(escaped)
      parts[#parts + 1] = plain .. (number and (found[number] or whole) or escaped)
    end
    return concat(parts)
  end

  function string.gsub(text, pattern, with, most)
    local parts, from, count = {}, 1, 0
    while from <= #text + 1 and count ~= most do
      local match = { find(text, pattern, from) }
      local first, last = match[1], match[2]
      if not first then break end
      local whole, found = sub(text, first, last), { captures(text, unpack(match)) }
      local new
      if type(with) == "function" then new = with(unpack(found))
      elseif type(with) == "table" then new = with[found[1]]
      else new = expand(with, whole, found) end
      -- After an empty match, the next character is copied so that the search moves on.
      local after = last < first and sub(text, first, first) or ""
      parts[#parts + 1] = sub(text, from, first - 1) .. (new or whole) .. after
      from, count = last < first and first + 1 or last + 1, count + 1
      if sub(pattern, 1, 1) == "^" then break end
    end
    return concat(parts) .. sub(text, from), count
  end
end

-- Numbers.

-- Karmada prints every digit that a number needs, where Lua stops at 14.
function tostring(value)
  if type(value) ~= "number" then return raw_tostring(value) end
  if value == floor(value) and -2 ^ 63 < value and value < 2 ^ 63 then return format("%.0f", value + 0) end
  for digits = 15, 16 do
    local text = format("%." .. digits .. "g", value)
    if tonumber(text) == value then return text end
  end
  return format("%.17g", value)
end

local log = math.log
math.huge, math.mod = 1.7976931348623157e308, math.fmod
function math.log10(x) return log(x, 10) end

-- C's generator is shared by the whole process. This is Park and Miller's, begun anew in each call.
local MODULUS, state = 2147483647, 123456789
function math.randomseed(seed) state = floor(seed) % (MODULUS - 1) + 1 end
function math.random(low, high)
  state = state * 48271 % MODULUS
  if not low then return state / MODULUS end
  if not high then low, high = 1, low end
  if low > high then error("bad argument to 'random' (interval is empty)", 2) end
  return low + floor(state / MODULUS * (high - low + 1))
end

_VERSION = "Lua 5.1"
