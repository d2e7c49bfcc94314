local function key(ref)
  return table.concat({
    ref.group or 'gateway.networking.k8s.io', ref.kind or 'Gateway',
    ref.namespace or obj.metadata.namespace or '', ref.name, ref.sectionName or '', ref.port or '',
  }, '/')
end

-- An entry for a parent that has left the spec counts for nothing.
local parents = (obj.spec or {}).parentRefs or {}
if #parents == 0 then table.insert(waits, 'The route names no parent') end
for _, ref in ipairs(parents) do
  local reported = false
  for _, entry in ipairs(status.parents or {}) do
    if key(entry.parentRef) == key(ref) then
      reported = true
      judge(ref, entry, {'Accepted', 'ResolvedRefs'})
    end
  end
  if not reported then table.insert(waits, ref.name .. ': no status yet') end
end
return health()
