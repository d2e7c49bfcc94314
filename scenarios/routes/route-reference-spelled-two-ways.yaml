apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: route-reference-spelled-two-ways
  labels: {suite: routes}
spec:
  description: One controller spells out the parent's namespace and another leaves it out. It is one parent.
  members: [edge-1, edge-2]
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/httproute.yaml}
  - setStatus:
      cluster: edge-1
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - setStatus:
      cluster: edge-2
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public, namespace: "${namespace}"}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - run: {args: [aggregate, httproute, --members, "edge-*"]}
  - expect:
      object: httproute/rates
      status:
        parents:
          $len: 1
          $contains:
          - parentRef: {name: public}
            conditions: [{type: Accepted, status: "True", message: {$matches: "^2/2 clusters"}}]
