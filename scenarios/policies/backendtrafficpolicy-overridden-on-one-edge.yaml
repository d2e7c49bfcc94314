apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: backendtrafficpolicy-overridden-on-one-edge
  labels: {suite: policies}
spec:
  description: A notice from one edge reaches the hub, and the policy stays accepted.
  members: [edge-1, edge-2]
  requires: [backendtrafficpolicies.gateway.envoyproxy.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/backendtrafficpolicy.yaml}
  - setStatus:
      cluster: edge-1
      object: backendtrafficpolicy/retries
      status:
        ancestors:
        - ancestorRef: {name: public}
          conditions: [{type: Accepted, status: "True"}]
  - setStatus:
      cluster: edge-2
      object: backendtrafficpolicy/retries
      status:
        ancestors:
        - ancestorRef: {name: public}
          conditions:
          - {type: Accepted, status: "True"}
          - {type: Overridden, status: "True", message: a policy on route rates wins}
  - run: {args: [aggregate, btp, --members, "edge-*"]}
  - expect:
      object: backendtrafficpolicy/retries
      status:
        ancestors:
        - ancestorRef: {name: public}
          conditions:
          - {type: Accepted, status: "True"}
          - {type: Overridden, status: "True", message: {$contains: [edge-2, a policy on route rates wins]}}
