apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: watch-follows-a-failure-and-its-recovery
  labels: {suite: watch}
spec:
  description: A running watch brings each change on an edge to the hub, and stops cleanly on SIGTERM.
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
  - run: {args: [aggregate, httproute, --members, "edge-*", --watch], background: true}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "True", message: {$matches: "^2/2 clusters"}}
  - setStatus:
      cluster: edge-2
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "False", reason: NotAllowedByListeners}, {type: ResolvedRefs, status: "True"}]
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "False", reason: NotAllowedByListeners, message: {$contains: edge-2}}
  - setStatus:
      cluster: edge-2
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "True", message: {$matches: "^2/2 clusters"}}
  - delete: {cluster: edge-1, object: httproute/rates}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: Unknown, reason: MissingOnCluster, message: {$contains: edge-1}}
  - await: {stop: true, exitCode: 0}
