-- Builds what scripts see. Stock Lua has no read-only tables, so scripts get empty stand-ins that
-- read through to the real ones, and the functions that ignore metatables are wrapped.
local host, redis, loadingRedis = ...

local globals, debug, string, table = _G, debug, string, table
local error, loadstring, next, pairs, pcall = error, loadstring, next, pairs, pcall
local rawget, rawset, select, setmetatable = rawget, rawset, select, setmetatable
local tonumber, tostring, type, unpack = tonumber, tostring, type, unpack
local byte, find, gmatch, gsub, match = string.byte, string.find, string.gmatch, string.gsub, string.match
local concat, insert = table.concat, table.insert

local READ_ONLY = "Attempt to modify a readonly table"
-- Lua's matcher recurses in C for each of these, without a limit of its own.
local MAX_PATTERN_DEPTH = 5000

local behind = {}

local function refuse() error(READ_ONLY, 2) end

local function missing(_, name)
  error("Script attempted to access nonexistent global variable '" .. tostring(name) .. "'", 2)
end

local hidden = setmetatable({}, {__newindex = refuse, __metatable = false})
behind[hidden] = {}

local function protect(real)
  local standIn = {}
  behind[standIn] = real
  return setmetatable(standIn, {__index = real, __newindex = refuse, __metatable = hidden})
end

local function strict(real) return setmetatable(real, {__index = missing}) end

local function protectedNext(t, key) return next(behind[t] or t, key) end
globals.next = protectedNext

function globals.pairs(t)
  if behind[t] then return protectedNext, t, nil end
  return pairs(t)
end

function globals.rawget(t, key) return rawget(behind[t] or t, key) end

function globals.rawset(t, key, value)
  if behind[t] then error(READ_ONLY, 0) end
  return rawset(t, key, value)
end

function globals.setmetatable(t, metatable)
  if behind[t] then error(READ_ONLY, 0) end
  return setmetatable(t, metatable)
end

function table.insert(t, ...)
  if behind[t] then error(READ_ONLY, 0) end
  return insert(t, ...)
end

-- Lua 5.1.5 overflows when it counts a range as wide as this.
function globals.unpack(t, first, last)
  if first == nil and last == nil then return unpack(t) end
  local from, to = tonumber(first) or 1, tonumber(last) or 0
  if not (from > -2^29 and from < 2^29 and to > -2^29 and to < 2^29) then
    error("too many results to unpack", 2)
  end
  return unpack(t, first, last)
end

local function caught(ok, ...)
  if ok then return true, ... end
  local problem = ...
  local text = type(problem) == "table" and problem.err
  return false, type(text) == "string" and text or problem
end

-- As in Redis, the error of a failed command is caught as its text.
function globals.pcall(...) return caught(pcall(...)) end

local function handled(handler, ok, ...)
  if ok then return true, ... end
  return false, (select(2, pcall(handler, (...))))
end

-- The handler runs after unwinding: inside a hook it could not be interrupted.
function globals.xpcall(body, handler) return handled(handler, pcall(body)) end

local function loadText(source, name)
  if type(source) == "string" and byte(source) == 27 then
    return nil, "binary chunks are not allowed"
  end
  return loadstring(source, name)
end
globals.loadstring = loadText

function globals.load(reader, name)
  local pieces = {}
  for piece in reader do
    if piece == "" then break end
    pieces[#pieces + 1] = piece
  end
  return loadText(concat(pieces), name or "=(load)")
end

local function checked(pattern)
  if type(pattern) == "string" and #pattern > MAX_PATTERN_DEPTH
      and select(2, gsub(pattern, "[?*+()-]", "")) > MAX_PATTERN_DEPTH then
    error("pattern too complex", 3)
  end
  return pattern
end

function string.find(s, pattern, from, plain)
  return find(s, plain and pattern or checked(pattern), from, plain)
end
function string.match(s, pattern, from) return match(s, checked(pattern), from) end
function string.gmatch(s, pattern) return gmatch(s, checked(pattern)) end
function string.gsub(s, pattern, with, most) return gsub(s, checked(pattern), with, most) end
string.gfind = string.gmatch

for _, name in pairs {"debug", "dofile", "getfenv", "loadfile", "newproxy", "print", "setfenv"} do
  globals[name] = nil
end
for name, value in pairs(host.math) do globals.math[name] = value end
for _, name in pairs {"coroutine", "math", "string", "table"} do
  globals[name] = protect(globals[name])
end
for _, name in pairs {"bit", "cjson", "cmsgpack", "struct"} do
  globals[name] = protect(host[name])
end
globals.redis = protect(redis)
local environment = protect(strict(globals))
globals._G = environment
debug.getmetatable("").__metatable = protect {__index = globals.string}

local loadingGlobals = strict {redis = protect(strict(loadingRedis))}

local takeError = host.takeError
local function raisingHook() error(takeError(), 0) end

-- The debug library keeps its hooks in the registry's only table with a userdata key.
debug.sethook(raisingHook, "", 2^30)
for key, hooks in pairs(debug.getregistry()) do
  if type(key) == "userdata" then
    debug.getregistry()._LOADED = nil
    return globals, hooks, raisingHook, loadingGlobals, debug.getmetatable(environment), environment
  end
end
