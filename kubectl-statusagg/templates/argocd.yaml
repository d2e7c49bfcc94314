{%- let checks = self.0 -%}
# Health checks for routes and policies. This is a patch: applying it would drop other settings.
#   kubectl -n argocd patch configmap argocd-cm --type merge --patch-file THIS_FILE
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
{%- for kind in checks.routes %}
  resource.customizations.health.{{ kind.group }}_{{ kind.kind }}:
  {%- if loop.first %} &route |
    {% filter trim|indent(4) %}{% include "argocd/judge.lua" %}

{% include "argocd/route.lua" %}{% endfilter %}
  {%- else %} *route{% endif %}
{%- endfor %}
{%- for kind in checks.policies %}
  resource.customizations.health.{{ kind.group }}_{{ kind.kind }}:
  {%- if loop.first %} &policy |
    {% filter trim|indent(4) %}{% include "argocd/judge.lua" %}

{% include "argocd/policy.lua" %}{% endfilter %}
  {%- else %} *policy{% endif %}
{%- endfor %}

