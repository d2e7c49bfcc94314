apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: route-entry-adopted-by-name
  labels: {suite: routes}
spec:
  description: With --controller-name, the entry under that name is ours and is replaced.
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
          controllerName: example.com/global
          conditions: [{type: Accepted, status: "False", reason: NotAllowedByListeners}]
  - setStatus:
      clusters: [edge-1, edge-2]
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - run: {args: [aggregate, httproute, --members, "edge-*", --controller-name, example.com/global]}
  - expect:
      object: httproute/rates
      status:
        parents:
          $len: 1
          $contains:
          - parentRef: {name: public}
            controllerName: example.com/global
            conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
