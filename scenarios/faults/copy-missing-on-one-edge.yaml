apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: copy-missing-on-one-edge
  labels: {suite: faults}
spec:
  description: An edge has no copy. It is named, unless only the edges that hold one are expected.
  members: [edge-1, edge-2]
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1], file: ../objects/httproute.yaml}
  - setStatus:
      cluster: edge-1
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - run: {args: [aggregate, httproute, --members, "edge-*"]}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: Unknown, reason: MissingOnCluster, message: {$matches: "^1/2 clusters", $contains: edge-2}}
  - run: {args: [aggregate, httproute, --members, "edge-*", --expect, present]}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True", message: {$matches: "^1/1 clusters"}}]
