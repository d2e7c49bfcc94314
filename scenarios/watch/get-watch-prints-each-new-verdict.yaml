apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: get-watch-prints-each-new-verdict
  labels: {suite: watch}
spec:
  description: "`get --watch` prints an object once, and again when its verdict changes."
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
  - run: {args: [get, httproute, --members, "edge-*", --watch, -o, json], background: true}
  - expectOutput: {stdout: {$jsonLines: [{name: rates, verdict: Healthy}]}}
  - setStatus:
      cluster: edge-2
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "False", reason: NotAllowedByListeners}, {type: ResolvedRefs, status: "True"}]
  - expectOutput: {stdout: {$jsonLines: [{name: rates, verdict: Failing, members: [{name: edge-2, verdict: Failing}]}]}}
