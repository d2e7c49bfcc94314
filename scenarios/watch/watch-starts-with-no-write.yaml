apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: watch-starts-with-no-write
  labels: {suite: watch}
spec:
  description: A watch that finds the hub true leaves it alone.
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
  - run: {args: [aggregate, httproute, --members, "edge-*"]}
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "True", message: {$matches: "^2/2 clusters"}}
  - name: start
    run: {args: [aggregate, httproute, --members, "edge-*", --watch], background: true}
  - expectOutput: {stderr: {$contains: watching 1 objects on 2 members}}
  - expectUnchanged: {object: httproute/rates, since: start, for: 1s}
  - await: {stop: true, exitCode: 0}
