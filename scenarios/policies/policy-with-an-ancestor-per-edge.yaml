apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: policy-with-an-ancestor-per-edge
  labels: {suite: policies}
spec:
  description: Each edge reports its own Gateway. The hub has both, and drops one that is no longer reported.
  members: [edge-1, edge-2]
  requires: [securitypolicies.gateway.envoyproxy.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/securitypolicy.yaml}
  - setStatus:
      cluster: edge-1
      object: securitypolicy/auth
      status:
        ancestors:
        - ancestorRef: {name: east}
          conditions: [{type: Accepted, status: "True"}]
  - setStatus:
      cluster: edge-2
      object: securitypolicy/auth
      status:
        ancestors:
        - ancestorRef: {name: west}
          conditions: [{type: Accepted, status: "True"}]
  - run: {args: [aggregate, securitypolicy, --members, "edge-*"]}
  - expect:
      object: securitypolicy/auth
      status:
        ancestors:
          $len: 2
          $contains:
          - ancestorRef: {name: east}
            conditions: [{type: Accepted, status: "True", message: {$matches: "^1/1 clusters"}}]
          - ancestorRef: {name: west}
            conditions: [{type: Accepted, status: "True", message: {$matches: "^1/1 clusters"}}]
  - setStatus:
      cluster: edge-2
      object: securitypolicy/auth
      status:
        ancestors:
        - ancestorRef: {name: east}
          conditions: [{type: Accepted, status: "True"}]
  - run: {args: [aggregate, securitypolicy, --members, "edge-*"]}
  - expect:
      object: securitypolicy/auth
      status:
        ancestors:
          $len: 1
          $contains:
          - ancestorRef: {name: east}
            conditions: [{type: Accepted, status: "True", message: {$matches: "^2/2 clusters"}}]
