apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: init-of-a-policy-that-reaches-nothing
  labels: {suite: policies}
spec:
  description: A policy whose route does not exist gets the smallest valid status, and no invented ancestor.
  requires: [securitypolicies.gateway.envoyproxy.io]
  steps:
  - apply: {cluster: hub, file: ../objects/securitypolicy.yaml}
  - run: {args: [init, securitypolicy]}
  - expect: {object: securitypolicy/auth, status: {ancestors: []}}
