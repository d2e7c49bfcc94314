apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: transition-time-moves-only-on-a-flip
  labels: {suite: faults}
spec:
  description: The hub's lastTransitionTime stays when only a message changes, and moves when the status does.
  members: [edge-1, edge-2]
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/httproute.yaml}
  - setStatus:
      cluster: hub
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          controllerName: statusagg.io/aggregator
          conditions:
          - {type: Accepted, status: "True", message: 1/1 clusters, lastTransitionTime: "2024-05-01T10:00:00Z"}
          - {type: ResolvedRefs, status: "True", message: 1/1 clusters, lastTransitionTime: "2024-05-01T10:00:00Z"}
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
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "True"}
          - {type: ResolvedRefs, status: "False", reason: BackendNotFound}
  - run: {args: [aggregate, httproute, --members, "edge-*"]}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "True", message: {$matches: "^2/2 clusters"}, lastTransitionTime: "2024-05-01T10:00:00Z"}
          - {type: ResolvedRefs, status: "False", lastTransitionTime: {$not: "2024-05-01T10:00:00Z"}}
