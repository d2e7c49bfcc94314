apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: get-names-the-failing-edge
  labels: {suite: audit}
spec:
  description: One edge lacks a backend. get names it and its reason, exits 0, and writes nothing.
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
          conditions:
          - {type: Accepted, status: "True"}
          - {type: ResolvedRefs, status: "False", reason: BackendNotFound, message: no such Service}
  - name: table
    run:
      args: [get, httproutes, --members, "edge-*"]
      stdout: {$matches: "rates +Failing +1/2 +edge-2: BackendNotFound: no such Service"}
  - run:
      args: [get, httproutes, --members, "edge-*", -o, matrix]
      stdout: {$matches: "edge-1 +edge-2\nrates +Failing +Healthy +Failing"}
  - run:
      args: [get, httproutes, --members, "edge-*", --unhealthy, -o, json]
      stdout:
        $json:
          items:
          - name: rates
            verdict: Failing
            members:
            - {name: edge-1, state: Current, verdict: Healthy}
            - {name: edge-2, state: Current, verdict: Failing, reason: BackendNotFound}
  - expectUnchanged: {clusters: [hub, edge-1, edge-2], object: httproute/rates, since: table}
