apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: tcproute-rejected-on-one-edge
  labels: {suite: routes}
spec:
  description: One edge rejects a TCPRoute, and the hub says which, in its words.
  members: [edge-1, edge-2]
  requires: [tcproutes.gateway.networking.k8s.io]
  steps:
  - apply:
      clusters: [hub, edge-1, edge-2]
      objects:
      - apiVersion: gateway.networking.k8s.io/v1
        kind: TCPRoute
        metadata: {name: rates}
        spec:
          parentRefs: [{name: public}]
          rules: [{backendRefs: [{name: rates, port: 8080}]}]
  - setStatus:
      cluster: edge-1
      object: tcproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - setStatus:
      cluster: edge-2
      object: tcproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "False", reason: NoMatchingParent, message: no TCP listener}
          - {type: ResolvedRefs, status: "True"}
  - run: {args: [aggregate, tcproute, --members, "edge-*"]}
  - expect:
      object: tcproute/rates
      status:
        parents:
          $len: 1
          $contains:
          - parentRef: {name: public}
            conditions:
            - {type: Accepted, status: "False", reason: NoMatchingParent, message: {$matches: "^1/2 clusters", $contains: [edge-2, no TCP listener]}}
            - {type: ResolvedRefs, status: "True"}
