# Each grant would permit a reference to the second namespace, but for one field.
apiVersion: v1
kind: List
shared:
- &grant {apiVersion: gateway.networking.k8s.io/v1beta1, kind: ReferenceGrant}
- &ours {group: gateway.networking.k8s.io, namespace: "${namespace}"}
- &from [{<<: *ours, kind: Gateway}, {<<: *ours, kind: HTTPRoute}, {<<: *ours, kind: TLSRoute}]
- &to [{group: "", kind: Service}, {group: "", kind: Secret}]
items:
- <<: *grant
  metadata: {name: in-the-wrong-namespace}
  spec: {from: *from, to: *to}
- <<: *grant
  metadata: {name: from-others, namespace: "${namespace}-b"}
  spec:
    from:
    - {<<: *ours, kind: GRPCRoute}
    - {<<: *ours, kind: Gateway, group: example.com}
    - {<<: *ours, kind: HTTPRoute, group: example.com}
    - {<<: *ours, kind: TLSRoute, group: example.com}
    - {<<: *ours, kind: Gateway, namespace: elsewhere}
    - {<<: *ours, kind: HTTPRoute, namespace: elsewhere}
    - {<<: *ours, kind: TLSRoute, namespace: elsewhere}
    to: *to
- <<: *grant
  metadata: {name: to-others, namespace: "${namespace}-b"}
  spec:
    from: *from
    to:
    - {group: "", kind: ConfigMap}
    - {group: example.com, kind: Service}
    - {group: example.com, kind: Secret}
    - {group: "", kind: Service, name: another}
    - {group: "", kind: Secret, name: another}
