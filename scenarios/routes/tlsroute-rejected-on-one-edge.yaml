apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: tlsroute-rejected-on-one-edge
  labels: {suite: routes}
spec:
  description: One edge rejects a TLSRoute, and the hub says which, in its words.
  members: [edge-1, edge-2]
  requires: [tlsroutes.gateway.networking.k8s.io]
  steps:
  - apply:
      clusters: [hub, edge-1, edge-2]
      objects:
      - apiVersion: gateway.networking.k8s.io/v1
        kind: TLSRoute
        metadata: {name: rates}
        spec:
          parentRefs: [{name: public}]
          hostnames: [rates.example.com]
          rules: [{backendRefs: [{name: rates, port: 8080}]}]
  - setStatus:
      cluster: edge-1
      object: tlsroute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - setStatus:
      cluster: edge-2
      object: tlsroute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "False", reason: NoMatchingListenerHostname, message: no listener has that name}
          - {type: ResolvedRefs, status: "True"}
  - run: {args: [aggregate, tlsroute, --members, "edge-*"]}
  - expect:
      object: tlsroute/rates
      status:
        parents:
          $len: 1
          $contains:
          - parentRef: {name: public}
            conditions:
            - {type: Accepted, status: "False", reason: NoMatchingListenerHostname, message: {$matches: "^1/2 clusters", $contains: [edge-2, no listener has that name]}}
            - {type: ResolvedRefs, status: "True"}
