apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: policy-accepted-on-its-one-edge
  labels: {suite: policies}
spec:
  description: A SecurityPolicy is accepted on its one edge, and the hub gets the ancestor.
  members: [edge-1]
  requires: [securitypolicies.gateway.envoyproxy.io]
  steps:
  - apply: {clusters: [hub, edge-1], file: ../objects/securitypolicy.yaml}
  - setStatus:
      cluster: edge-1
      object: securitypolicy/auth
      status:
        ancestors:
        - ancestorRef: {name: public}
          conditions: [{type: Accepted, status: "True"}]
  - run: {args: [aggregate, securitypolicy, --members, "edge-*"]}
  - expect:
      object: securitypolicy/auth
      status:
        ancestors:
          $len: 1
          $contains:
          - ancestorRef: {name: public}
            controllerName: statusagg.io/aggregator
            conditions: [{type: Accepted, status: "True", message: {$matches: "^1/1 clusters"}}]
