{%- let checks = self.0 -%}
{#- CEL has no definitions, so the shared parts are macros. Flux tries `failed`, then `current`,
    and takes anything else as in progress. -#}

{#- Condition `c` is about the object's generation, or names none. -#}
{%- let is_current = "(!has(c.observedGeneration) || c.observedGeneration == metadata.generation)" -%}

{#- The route has the default Gateways as parents too. They show only in its status. -#}
{%- let uses_defaults = "has(spec.useDefaultGateways) && spec.useDefaultGateways != 'None'" -%}

{#- Entry `e` is about the spec's parent `p`. Linkerd writes `core` for the core group. -#}
{%- macro same_parent() -%}
        e.parentRef.name == p.name &&
        (has(e.parentRef.group) ? (e.parentRef.group == 'core' ? '' : e.parentRef.group) : 'gateway.networking.k8s.io') ==
          (has(p.group) ? (p.group == 'core' ? '' : p.group) : 'gateway.networking.k8s.io') &&
        (has(e.parentRef.kind) ? e.parentRef.kind : 'Gateway') ==
          (has(p.kind) ? p.kind : 'Gateway') &&
        (has(e.parentRef.namespace) ? e.parentRef.namespace : metadata.namespace) ==
          (has(p.namespace) ? p.namespace : metadata.namespace) &&
        (has(e.parentRef.sectionName) ? e.parentRef.sectionName : '') ==
          (has(p.sectionName) ? p.sectionName : '') &&
        (has(e.parentRef.port) ? e.parentRef.port : 0) ==
          (has(p.port) ? p.port : 0)
{%- endmacro -%}

{#- Entry `e` has a current failure. -#}
{%- macro fails() -%}
        has(e.conditions) && e.conditions.exists(c,
          {{ is_current }} &&
          (c.status == 'False' && c.type in [{{ checks.positive }}] ||
           c.status == 'True' && c.type in [{{ checks.faults }}]))
{%- endmacro -%}

{#- Entry `e` is current and has the `required` types, and each positive type in it is True. -#}
{%- macro succeeds(required) -%}
        has(e.conditions) && [{{ required }}].all(t, e.conditions.exists(c, c.type == t)) &&
        e.conditions.all(c,
          {{ is_current }} &&
          (c.status == 'True' || !(c.type in [{{ checks.positive }}])))
{%- endmacro -%}

{#- Entry `e` is stale beside a current one from the same controller, so it counts for nothing. -#}
{%- macro is_superseded(list) -%}
        has(e.conditions) && !e.conditions.all(c,
          {{ is_current }}) &&
        status.{{ list }}.exists(other,
          other.controllerName == e.controllerName && has(other.conditions) && other.conditions.all(c,
            {{ is_current }}))
{%- endmacro -%}

# Health checks for routes and policies, as a patch for a Kustomization. They apply to
# objects that it waits for, by `wait: true` or `healthChecks`.
spec:
  healthCheckExprs:
{%- for kind in checks.routes %}
  - apiVersion: {{ kind.group }}/{{ kind.version }}
    kind: {{ kind.kind }}
  {%- if loop.first %}
    failed: &route-failed |
      has(status.parents) && status.parents.exists(e,
        {{ fails() }} && (
        {{ uses_defaults }} ||
        has(spec.parentRefs) && spec.parentRefs.exists(p,
        {{ same_parent() }})))
    {#- An entry with no summary condition is a policy's controller's, which only adds to another. #}
    current: &route-current |
      !has(metadata.deletionTimestamp) && has(status.parents) &&
      [status.parents.filter(e,
        has(e.conditions) && e.conditions.exists(c, c.type in ['Accepted', 'ResolvedRefs']))
      ].all(summaries,
      (has(spec.parentRefs) ? spec.parentRefs : []).map(p, summaries.filter(e,
        {{ same_parent() }})
      ).all(entries, size(entries) > 0 && entries.all(e,
        {{ succeeds("'Accepted', 'ResolvedRefs'") }})) &&
      ({{ uses_defaults }} ?
        size(summaries) > 0 && summaries.all(e,
        {{ succeeds("'Accepted', 'ResolvedRefs'") }} ||
        {{ is_superseded("parents") }}) :
        has(spec.parentRefs) && size(spec.parentRefs) > 0))
  {%- else %}
    failed: *route-failed
    current: *route-current
  {%- endif %}
{%- endfor %}
{%- for kind in checks.policies %}
  - apiVersion: {{ kind.group }}/{{ kind.version }}
    kind: {{ kind.kind }}
  {%- if loop.first %}
    failed: &policy-failed |
      has(status.ancestors) && status.ancestors.exists(e,
        {{ fails() }})
    current: &policy-current |
      !has(metadata.deletionTimestamp) &&
      has(status.ancestors) && size(status.ancestors) > 0 && status.ancestors.all(e,
        {{ succeeds("'Accepted'") }} ||
        {{ is_superseded("ancestors") }})
  {%- else %}
    failed: *policy-failed
    current: *policy-current
  {%- endif %}
{%- endfor %}

