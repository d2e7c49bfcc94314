apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: backend-invalid-on-one-edge
  labels: {suite: policies}
spec:
  description: Envoy Gateway marks a rejected Backend with Invalid=False. On the hub that is Accepted=False.
  members: [edge-1, edge-2]
  requires: [backends.gateway.envoyproxy.io]
  steps:
  - apply:
      clusters: [hub, edge-1, edge-2]
      objects:
      - apiVersion: gateway.envoyproxy.io/v1alpha1
        kind: Backend
        metadata: {name: payments}
        spec:
          endpoints: [{fqdn: {hostname: payments.example.com, port: 443}}]
  - setStatus:
      cluster: edge-1
      object: backend/payments
      status:
        conditions: [{type: Accepted, status: "True"}]
  - setStatus:
      cluster: edge-2
      object: backend/payments
      status:
        conditions:
        - {type: Invalid, status: "False", reason: Accepted, message: backends are turned off}
  - run: {args: [aggregate, backend, --members, "edge-*"]}
  - expect:
      object: backend/payments
      status:
        conditions:
        - {type: Accepted, status: "False", reason: Invalid, message: {$matches: "^1/2 clusters", $contains: [edge-2, backends are turned off]}}
