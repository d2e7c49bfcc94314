-- A stale entry beside a current one from the same controller counts for nothing.
local ancestors, caught_up = status.ancestors or {}, {}
if #ancestors == 0 then table.insert(waits, 'No ancestor is reported yet') end
for _, entry in ipairs(ancestors) do
  if is_fresh(entry) then caught_up[entry.controllerName] = true end
end
for _, entry in ipairs(ancestors) do
  if is_fresh(entry) or not caught_up[entry.controllerName] then
    judge(entry.ancestorRef, entry, {'Accepted'})
  end
end
return health()
