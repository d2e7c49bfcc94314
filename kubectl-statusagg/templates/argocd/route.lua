local function key(ref)
  -- Linkerd writes `core` for the core group.
  local group = ref.group == 'core' and '' or ref.group or 'gateway.networking.k8s.io'
  return table.concat({
    group, ref.kind or 'Gateway',
    ref.namespace or obj.metadata.namespace or '', ref.name, ref.sectionName or '', ref.port or '',
  }, '/')
end

local function is_summary(entry)
  for _, c in ipairs(entry.conditions or {}) do
    if c.type == 'Accepted' or c.type == 'ResolvedRefs' then return true end
  end
  return false
end

local spec, entries = obj.spec or {}, status.parents or {}
local parents = {}
for _, ref in ipairs(spec.parentRefs or {}) do table.insert(parents, ref) end

-- Default Gateways show only in the status. A stale entry beside a current one from the same
-- controller is for one that has gone.
if (spec.useDefaultGateways or 'None') ~= 'None' then
  local caught_up = {}
  for _, entry in ipairs(entries) do
    if is_fresh(entry) then caught_up[entry.controllerName] = true end
  end
  for _, entry in ipairs(entries) do
    if is_fresh(entry) or not caught_up[entry.controllerName] then table.insert(parents, entry.parentRef) end
  end
end

-- An entry for a parent that has left the spec counts for nothing. One with no summary condition
-- is a policy's controller's, which only adds to that of the parent's own.
if #parents == 0 then table.insert(waits, 'The route has no parent') end
for _, ref in ipairs(parents) do
  local reported = false
  for _, entry in ipairs(entries) do
    if key(entry.parentRef) == key(ref) and is_summary(entry) then
      reported = true
      judge(ref, entry, {'Accepted', 'ResolvedRefs'})
    elseif key(entry.parentRef) == key(ref) and is_fresh(entry) then
      judge(ref, entry, {})
    end
  end
  if not reported then table.insert(waits, ref.name .. ': no status yet') end
end
return health()
