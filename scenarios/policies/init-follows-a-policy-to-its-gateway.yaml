apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: init-follows-a-policy-to-its-gateway
  labels: {suite: policies}
spec:
  description: A policy that targets a route gets a pending entry for the Gateway of that route.
  requires: [securitypolicies.gateway.envoyproxy.io, httproutes.gateway.networking.k8s.io, gateways.gateway.networking.k8s.io]
  steps:
  - apply: {cluster: hub, file: ../objects/gateway.yaml}
  - apply: {cluster: hub, file: ../objects/httproute.yaml}
  - apply: {cluster: hub, file: ../objects/securitypolicy.yaml}
  - run: {args: [init, securitypolicy]}
  - expect:
      object: securitypolicy/auth
      status:
        ancestors:
          $len: 1
          $contains:
          - ancestorRef: {kind: Gateway, name: public}
            conditions:
            - {type: Accepted, status: Unknown, reason: Pending, message: {$contains: statusagg}, observedGeneration: null}
