apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: policy-keeps-another-controllers-entry
  labels: {suite: policies}
spec:
  description: Another controller's ancestor on the hub is the same after our write.
  members: [edge-1, edge-2]
  requires: [securitypolicies.gateway.envoyproxy.io]
  steps:
  - apply: {clusters: [hub, edge-1, edge-2], file: ../objects/securitypolicy.yaml}
  - setStatus:
      cluster: hub
      object: securitypolicy/auth
      fieldManager: mesh
      status:
        ancestors:
        - ancestorRef: {name: mesh}
          controllerName: example.com/mesh
          conditions:
          - {type: Accepted, status: "True", reason: Accepted, message: mine, lastTransitionTime: "2024-05-01T10:00:00Z"}
  - setStatus:
      clusters: [edge-1, edge-2]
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
          $len: 2
          $contains:
          - ancestorRef: {name: mesh}
            controllerName: example.com/mesh
            conditions:
            - {type: Accepted, status: "True", reason: Accepted, message: mine, lastTransitionTime: "2024-05-01T10:00:00Z"}
          - ancestorRef: {name: public}
            controllerName: statusagg.io/aggregator
            conditions: [{type: Accepted, status: "True"}]
