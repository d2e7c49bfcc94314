apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: route-keeps-another-controllers-entry
  labels: {suite: routes}
spec:
  description: Another controller's entry on the hub is the same after our write.
  members: [edge-1, edge-2]
  requires: [httproutes.gateway.networking.k8s.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/httproute.yaml}
  - setStatus:
      cluster: hub
      object: httproute/rates
      fieldManager: tunnel
      status:
        parents:
        - parentRef: {name: public}
          controllerName: example.com/tunnel
          conditions:
          - {type: Accepted, status: "False", reason: NotAllowedByListeners, message: mine, lastTransitionTime: "2024-05-01T10:00:00Z"}
  - setStatus:
      clusters: [edge-1, edge-2]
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
          $len: 2
          $contains:
          - parentRef: {name: public}
            controllerName: example.com/tunnel
            conditions:
            - {type: Accepted, status: "False", reason: NotAllowedByListeners, message: mine, lastTransitionTime: "2024-05-01T10:00:00Z"}
          - parentRef: {name: public}
            controllerName: statusagg.io/aggregator
            conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
