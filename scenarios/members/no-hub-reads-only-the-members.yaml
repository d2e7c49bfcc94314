apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: no-hub-reads-only-the-members
  labels: {suite: members}
spec:
  description: A route is delivered straight to the edges. With the failing edge as the current context, `wait --no-hub` names it.
  members: [edge-1, edge-2]
  requires: [httproutes.gateway.networking.k8s.io]
  definitions:
    accepted: &accepted
      parents:
      - parentRef: {name: public}
        conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
  steps:
  - apply: {clusters: [edge-1], file: ../objects/httproute.yaml}
  - setStatus: {cluster: edge-1, status: *accepted}
  - run:
      args: [get, httproutes, --no-hub, --members, "edge-*"]
      stdout: {$contains: [rates, 1/2, edge-2]}
  - apply: {clusters: [edge-2], file: ../objects/httproute.yaml}
  - setStatus:
      cluster: edge-2
      status:
        parents:
        - parentRef: {name: public}
          conditions: [{type: Accepted, status: "False", reason: NotAllowedByListeners}]
  - run:
      args: [wait, httproute/rates, --no-hub, --context, edge-2, --members, "edge-*", --timeout, "0"]
      exitCode: 1
      stderr: {$contains: [edge-2, NotAllowedByListeners]}
  - setStatus: {cluster: edge-2, status: *accepted}
  - run: {args: [wait, -f, ../objects/httproute.yaml, --no-hub, --context, edge-2, --members, "edge-*"]}
