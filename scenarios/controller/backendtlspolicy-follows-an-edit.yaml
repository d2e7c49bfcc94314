apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: backendtlspolicy-follows-an-edit
  labels: {suite: controller}
spec:
  description: >-
    A policy gets an entry for the Gateway that it reaches, which is about the new generation after an edit.
  features: [HTTPRoute, BackendTLSPolicy]
  rule: "GW-11: each condition has the generation that it was computed for"
  counterparts: [backendtlspolicy-observed-generation-bump]
  requires: [gateways.gateway.networking.k8s.io, httproutes.gateway.networking.k8s.io, backendtlspolicies.gateway.networking.k8s.io]
  variables:
    gatewayClass: {description: It is the GatewayClass that your controller serves.}
    port: {default: 80}
  steps:
  - apply: {file: objects/backend.yaml}
  - apply: {file: objects/gateway.yaml}
  - apply: {file: ../objects/httproute.yaml}
  - apply: {file: objects/backendtlspolicy.yaml}
  - expect:
      object: backendtlspolicy/rates
      status:
        ancestors:
        - ancestorRef: {name: public}
          conditions: [{type: Accepted, status: "True", observedGeneration: $generation}]
  - patch: {object: backendtlspolicy/rates, merge: {spec: {validation: {hostname: new.example.com}}}}
  - expect:
      object: backendtlspolicy/rates
      status:
        ancestors:
        - ancestorRef: {name: public}
          conditions: [{type: Accepted, status: "True", observedGeneration: 2}]
