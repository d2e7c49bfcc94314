apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: policy-that-no-edge-has-reported
  labels: {suite: policies}
spec:
  description: No edge has looked at a policy yet. The hub names them under its target, and is not left empty.
  members: [edge-1, edge-2]
  requires: [backendtrafficpolicies.gateway.envoyproxy.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/backendtrafficpolicy.yaml}
  - run: {args: [aggregate, backendtrafficpolicy, --members, "edge-*"]}
  - expect:
      object: backendtrafficpolicy/retries
      status:
        ancestors:
          $len: 1
          $contains:
          - ancestorRef: {name: public}
            controllerName: statusagg.io/aggregator
            conditions:
            - {type: Accepted, status: Unknown, reason: Pending, message: {$matches: "^0/2 clusters", $contains: [edge-1, edge-2]}}
