apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: wait-returns-once-every-edge-accepts
  labels: {suite: audit}
spec:
  description: "`wait` reads a route's nested conditions, and names the edge that holds it up."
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
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "False", reason: NotAllowedByListeners}, {type: ResolvedRefs, status: "True"}]
  - run:
      args: [wait, httproute/rates, --members, "edge-*", --for, condition=Accepted, --timeout, "0"]
      exitCode: 1
      stderr: {$contains: "on edge-2: Accepted=False"}
  - run: {args: [wait, httproute/rates, --members, "edge-*", --for, condition=Accepted, --timeout, 2m], background: true}
  - setStatus:
      cluster: edge-2
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  - await: {exitCode: 0, stdout: {$contains: rates condition met}}
