apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: httproute-has-an-entry-per-parent
  labels: {suite: controller}
spec:
  description: A route on two Gateways gets an entry for each, with Accepted and ResolvedRefs.
  features: [HTTPRoute]
  rule: "GW-5: each parentRef that resolves gets its own entry"
  requires: [gateways.gateway.networking.k8s.io, httproutes.gateway.networking.k8s.io]
  variables:
    gatewayClass: {description: It is the GatewayClass that your controller serves.}
    port: {default: 80}
  steps:
  - apply: {file: objects/backend.yaml}
  - apply: {file: objects/gateway.yaml}
  - apply: {file: objects/second-gateway.yaml}
  - apply: {file: ../objects/httproute-two-parents.yaml}
  - expect:
      object: httproute/rates
      status:
        parents:
          $len: 2
          $contains:
          - parentRef: {name: public}
            conditions:
            - {type: Accepted, status: "True", observedGeneration: $generation}
            - {type: ResolvedRefs, status: "True", observedGeneration: $generation}
          - parentRef: {name: internal}
            conditions:
            - {type: Accepted, status: "True", observedGeneration: $generation}
            - {type: ResolvedRefs, status: "True", observedGeneration: $generation}
