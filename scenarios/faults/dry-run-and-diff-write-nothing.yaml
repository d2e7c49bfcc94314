apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: dry-run-and-diff-write-nothing
  labels: {suite: faults}
spec:
  description: --dry-run and --diff tell what would be written, and leave the hub as it is.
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
  - name: first-run
    run:
        args: [aggregate, httproute, --members, "edge-*", --diff]
        exitCode: 1
        stdout: {$contains: 2/2 clusters}
  - run:
      args: [aggregate, httproute, --members, "edge-*", --dry-run=server, -o, json]
      stdout:
        $json:
          items:
          - status:
              parents:
              - parentRef: {name: public}
                conditions: [{type: Accepted, status: "True"}]
  - expectUnchanged: {object: httproute/rates, since: first-run}
