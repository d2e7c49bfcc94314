apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: watch-notices-a-silent-edge
  labels: {suite: watch}
spec:
  description: An edge goes silent with its connections open. The hub names it, until it answers again.
  members: [edge-1, edge-2]
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/httproute.yaml}
  - setStatus:
      clusters: [edge-1, edge-2]
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - run: {args: [aggregate, httproute, --members, "edge-*", --watch, --unreachable-after, 2s], background: true}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "True", message: {$matches: "^2/2 clusters"}}
  - disconnect: {clusters: [edge-2]}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: Unknown, reason: ClusterUnreachable, message: {$contains: edge-2}}
  - reconnect: {clusters: [edge-2]}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "True", message: {$matches: "^2/2 clusters"}}
